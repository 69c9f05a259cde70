#include <cmath>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/base/text.hpp>
#include <halocline/mpi_models/logs/benchmarks.hpp>

#include "detail/log_lines.hpp"

namespace halocline::logs {
namespace {

/// A row has a size, MB/s and messages/s. The two rates must agree, which no other program's numbers do.
std::optional<Sample> rate_row(const std::vector<std::string_view>& words) {
  if (words.size() < 3) return std::nullopt;
  const std::int64_t bytes = parse_integer(words[0]).value_or(0);
  const double megabytes = log_number(words[1]).value_or(-1);
  const double messages = log_number(words[2]).value_or(0);
  const double implied = messages * static_cast<double>(bytes) / 1e6;
  if (bytes <= 0 || messages <= 0 || std::abs(implied - megabytes) > 0.01 * (1 + megabytes)) return std::nullopt;
  return Sample{bytes, 1 / messages};
}

}  // namespace

MessageRates read_message_rates(std::string_view text, const std::string& file_name) {
  MessageRates rates;
  std::int64_t pairs = 0;  // of the table in hand; 0 outside one
  std::size_t number = 0;
  for (std::string_view line : split_at(text, '\n')) {
    ++number;
    const std::string unlabelled = without_label(line);
    const std::size_t heading = line.find("[ pairs:");
    if (heading != std::string_view::npos) {
      const auto rest = words_of(line.substr(heading + 8));
      pairs = rest.empty() ? 0 : parse_integer(rest[0]).value_or(0);
      if (pairs < 1) reject("{}:{}: the number of pairs cannot be read", file_name, number);
    } else if (line.find("# OSU ") != std::string_view::npos) {
      pairs = 0;
    } else if (const auto words = words_of(unlabelled); pairs > 0 && !words.empty()) {
      if (const auto row = rate_row(words)) {
        rates.by_pairs[pairs].push_back(*row);
      } else if (words.size() > 1 && parse_integer(words[0]) && log_number(words[1])) {
        rates.warnings.push_back(
            fmt::format("{}:{}: this row has no two rates that agree, so it is not read", file_name, number));
      }
    }
  }
  if (rates.by_pairs.empty()) {
    reject("{}: it has no table of osu_mbw_mr, with a line '# [ pairs: N ]' and then rows of size, MB/s and messages/s",
           file_name);
  }
  return rates;
}

}  // namespace halocline::logs
