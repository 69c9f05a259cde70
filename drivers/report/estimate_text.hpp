#pragma once

#include <string>

namespace halocline::drivers {

/// A predicted time with its range. It shows no more digits than that supports.
struct Estimate {
  double seconds = 0;
  double low_seconds = 0;
  double high_seconds = 0;

  /// Any figure that is as uncertain as the time: to two digits, or to three if the range is within 2 %.
  [[nodiscard]] double rounded(double value) const;
  [[nodiscard]] std::string time_text() const;
  /// Empty if its ends are the same.
  [[nodiscard]] std::string range_text() const;
  [[nodiscard]] std::string percentage(double fraction) const;
};

}  // namespace halocline::drivers
