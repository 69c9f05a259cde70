#include "log_lines.hpp"

#include <cmath>

#include <halocline/base/tables/units.hpp>
#include <halocline/base/text.hpp>

namespace halocline::logs {
namespace {

/// 0:   1 bytes   1000 times -->   0.28 Mbps in   27.61 usec
std::optional<Sample> screen_row(std::span<const std::string_view> words) {
  const auto arrow = std::ranges::find(words, "-->");
  if (arrow - words.begin() < 4 || words.end() - arrow < 6 || arrow[-1] != "times" || arrow[3] != "in")
    return std::nullopt;
  const double bytes = log_number(arrow[-4]).value_or(-1) * bytes_in(arrow[-3]).value_or(NAN);
  const double seconds = log_number(arrow[4]).value_or(0) * seconds_in(arrow[5]).value_or(0);
  if (!(bytes >= 0 && bytes < 0x1p53 && seconds > 0)) return std::nullopt;
  return Sample{std::llround(bytes), seconds};
}

/// NetPIPE 3: bytes, 2^20 bits a second, seconds. NetPIPE 5: bytes, three rates in Gbit/s, microseconds.
std::optional<Sample> file_row(std::span<const std::string_view> words) {
  if (words.size() != 3 && words.size() != 5) return std::nullopt;
  const auto bytes = parse_integer(words[0]);
  if (!bytes || *bytes < 1 || !std::ranges::all_of(words, [](auto word) { return log_number(word).has_value(); }))
    return std::nullopt;

  const bool old = words.size() == 3;
  const double seconds = log_number(words.back()).value_or(0) * (old ? 1 : 1e-6);
  const double stated = log_number(words[1]).value_or(0);
  const double implied = 8 * static_cast<double>(*bytes) / seconds / (old ? 0x1p20 : 1e9);
  constexpr double last_digit_seconds = 1e-8;
  const double tolerance = implied * (0.06 + std::min(last_digit_seconds / seconds, 0.2)) + (old ? 1e-6 : 1e-3);
  if (!(seconds > 0) || std::abs(stated - implied) > tolerance) return std::nullopt;
  return Sample{*bytes, seconds};
}

}  // namespace

std::optional<double> log_number(std::string_view word) {
  std::string text(word);
  std::ranges::replace(text, ',', '.');
  return parse_finite(text);
}

std::optional<Sample> netpipe_row(std::span<const std::string_view> words) {
  const auto row = file_row(words);
  return row ? row : screen_row(words);
}

std::string without_label(std::string_view line) {
  line = trim(line);
  const std::string_view first = line.substr(0, line.find_first_of(" \t"));
  const bool rank = first.ends_with(':') && parse_integer(first.substr(0, first.size() - 1));
  const bool stamp = first.size() >= 19 && first[4] == '-' && first[10] == 'T' && first[13] == ':';
  std::string_view tag = "<stdout>:";
  if (line.find(tag) == std::string_view::npos) {
    if (rank || stamp) return std::string(line.substr(first.size()));
    tag = line.substr(0, line.starts_with('[') ? line.find(']') + 1 : 0);
  }
  // A line's labels end alike and are equally long, though their times may differ.
  const std::size_t length = line.find(tag) + tag.size();
  std::string text;
  for (auto at = line.find(tag); !tag.empty() && at != std::string_view::npos; at = line.find(tag)) {
    const std::size_t end = at + tag.size();
    text += line.substr(0, end - std::min(length, end));
    line.remove_prefix(end);
  }
  return text.append(line);
}

bool names_look_alike(std::string_view text) {
  std::string spaced = '_' + lower_case(text) + '_';
  std::ranges::replace_if(spaced, [](unsigned char c) { return std::isalpha(c) == 0; }, '_');
  const auto mentions = [&](std::string_view phrases) {
    return std::ranges::any_of(words_of(phrases),
                               [&](std::string_view phrase) { return spaced.find(phrase) != std::string::npos; });
  };
  return !mentions("pingpong ping_pong") &&
         mentions(
             "allreduce _reduce_ bcast broadcast alltoall allgather _gather_ _scatter_ _barrier_ pingping ping_ping "
             "sendrecv "
             "mpi_put mpi_get put_lat get_lat multi_lat osu_bw osu_bibw osu_mbw bandwidth_test");
}

}  // namespace halocline::logs
