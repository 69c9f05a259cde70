#include <algorithm>
#include <array>
#include <initializer_list>

#include <halocline/base/tables/units.hpp>
#include <halocline/base/text.hpp>

namespace halocline {
namespace {

struct Unit {
  double size;
  std::string_view names;
};

std::optional<double> look_up(std::string_view name, std::initializer_list<Unit> units) {
  const std::string lower = lower_case(name);
  for (const Unit& unit : units) {
    if (std::ranges::count(words_of(unit.names), lower) > 0) return unit.size;
  }
  return std::nullopt;
}

std::optional<double> parse_clock(std::string_view text, double unit_seconds) {
  constexpr std::array<double, 4> units{86400, 3600, 60, 1};
  const auto parts = split_at(text, '-');
  std::vector<std::string_view> fields = split_at(parts.back(), ':');
  if (parts.size() == 2) fields.insert(fields.begin(), parts[0]);
  if (parts.size() > 2 || fields.size() > units.size()) return std::nullopt;
  const auto* unit =
      parts.size() == 2 ? units.begin() : std::min(std::ranges::find(units, unit_seconds), units.end() - fields.size());
  double seconds = 0;
  for (const std::string_view& field : fields) {
    const double value = parse_finite(field).value_or(-1);
    if (value < 0 || (value >= 60 && &field != fields.data())) return std::nullopt;
    seconds += value * *unit++;
  }
  return seconds;
}

std::optional<double> parse_with_units(std::string_view text) {
  constexpr std::string_view digits = "0123456789.";
  std::optional<double> seconds;
  while (!text.empty()) {
    const std::size_t unit_at = std::min(text.find_first_not_of(digits), text.size());
    const std::size_t next = std::min(text.find_first_of(digits, unit_at), text.size());
    const std::string_view name = trim(text.substr(unit_at, next - unit_at));
    const auto number = parse_finite(text.substr(0, unit_at));
    const auto unit = name == "m" ? 60 : duration_unit(name);
    if (!number || !unit) return std::nullopt;
    seconds = seconds.value_or(0) + *number * *unit;
    text.remove_prefix(next);
  }
  return seconds;
}

}  // namespace

std::optional<double> seconds_in(std::string_view unit) {
  // Micro is written with the micro sign, with mu, or with the micro sign in Latin-1 or Windows-1252.
  return look_up(unit,
                 {{1, "s sec secs second seconds"},
                  {1e-3, "ms msec msecs millisecond milliseconds"},
                  {1e-6, "us usec usecs microsecond microseconds \u00b5s \u00b5sec \u03bcs \u03bcsec \xb5s \xb5sec"},
                  {1e-9, "ns nsec nsecs nanosecond nanoseconds"}});
}

std::optional<double> bytes_in(std::string_view unit) {
  return look_up(unit, {{1, "b byte bytes nbytes"},
                        {1e3, "kb kbyte kbytes kilobytes"},
                        {0x1p10, "kib"},
                        {1e6, "mb mbyte mbytes megabytes"},
                        {0x1p20, "mib"}});
}

std::optional<double> duration_unit(std::string_view unit) {
  const auto longer =
      look_up(unit, {{60, "min mins minute minutes"}, {3600, "h hr hrs hour hours"}, {86400, "day days"}});
  return longer ? longer : seconds_in(unit);
}

std::optional<double> parse_duration(std::string_view text, double unit_seconds) {
  text = trim(text);
  if (const auto bare = parse_finite(text)) return *bare * unit_seconds;
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return parse_with_units(text);
  const std::size_t space = text.find_last_of(' ', colon);
  if (space == std::string_view::npos) return parse_clock(text, unit_seconds);
  const auto days = parse_with_units(text.substr(0, std::min(space, text.find(','))));  // as Python writes them
  const auto rest = parse_clock(text.substr(space + 1), 3600);
  return days && rest ? std::optional(*days + *rest) : std::nullopt;
}

}  // namespace halocline
