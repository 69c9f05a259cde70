#pragma once

// Reading a program's time from its output.

#include <string>
#include <string_view>

namespace halocline::logs {

/// Throws InputError unless it is a regular expression with a group.
void check_time_pattern(const std::string& pattern);

struct FoundTime {
  double seconds = 0;
  int lines = 0;  ///< That match; the last one counts.
};

/// A bare number is in units of `unit_seconds`. Throws Error if what the group finds is not a time above 0.
FoundTime find_time(const std::string& pattern, std::string_view output, double unit_seconds);

}  // namespace halocline::logs
