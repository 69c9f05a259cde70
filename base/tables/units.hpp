#pragma once

#include <optional>
#include <string_view>

namespace halocline {

// The size of a unit by any of its usual names, in any letter case.
std::optional<double> seconds_in(std::string_view unit);
std::optional<double> bytes_in(std::string_view unit);
/// Those of `seconds_in`, and minutes, hours and days.
std::optional<double> duration_unit(std::string_view unit);

/// The seconds in 90s, 1.5 h, 1m30.2s, [d-]h:mm:ss or m:ss. A bare number counts in `unit_seconds`, and so does a
/// clock's first field if that is hours or days.
std::optional<double> parse_duration(std::string_view text, double unit_seconds = 1);

}  // namespace halocline
