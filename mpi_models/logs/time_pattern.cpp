#include <regex>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/base/tables/units.hpp>
#include <halocline/base/text.hpp>
#include <halocline/mpi_models/logs/time_pattern.hpp>

namespace halocline::logs {
namespace {

constexpr std::size_t longest_line = 2000;  // std::regex takes stack for each character

}  // namespace

void check_time_pattern(const std::string& pattern) {
  try {
    if (std::regex(pattern).mark_count() > 0) return;
  } catch (const std::regex_error& error) {
    reject("--time-pattern '{}' is not a regular expression: {}", pattern, error.what());
  }
  reject(R"(--time-pattern '{}' needs brackets round the time, as in 'Loop time of (\S+)')", pattern);
}

FoundTime find_time(const std::string& pattern, std::string_view output, double unit_seconds) {
  const std::regex expression(pattern);
  FoundTime found;
  std::string last;
  for (std::string_view line : split_at(output, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    std::cmatch match;
    if (!std::regex_search(line.data(), line.data() + std::min(line.size(), longest_line), match, expression)) continue;
    ++found.lines;
    last = match.str(1);
  }
  if (found.lines == 0) return found;
  found.seconds = parse_duration(last, unit_seconds).value_or(0);
  if (found.seconds <= 0) throw Error(fmt::format("--time-pattern found '{:.40}', which is not a time above 0", last));
  return found;
}

}  // namespace halocline::logs
