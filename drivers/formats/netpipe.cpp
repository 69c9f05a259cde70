#include "formats/netpipe.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include <halocline/mpi_models/detail/text.hpp>

#include "formats/units.hpp"

namespace halocline::drivers {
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
  const auto bytes = detail::parse_integer(words[0]);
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
  return detail::parse_finite(text);
}

std::optional<Sample> netpipe_row(std::span<const std::string_view> words) {
  const auto row = file_row(words);
  return row ? row : screen_row(words);
}

}  // namespace halocline::drivers
