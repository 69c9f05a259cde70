#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace halocline {

/// `values` is not empty.
inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// Half the range that holds the middle eight tenths of some positive values, as a fraction of their median.
inline double relative_noise(std::vector<double> values) {
  std::ranges::sort(values);
  const std::size_t outliers = (values.size() + 5) / 10;
  return (values[values.size() - 1 - outliers] - values[outliers]) / 2 / median(values);
}

/// Wall time since its construction.
class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace halocline
