#pragma once

// The structure says how an operation's time is made up; measurements say how far each part is off.
//
// Each part has an unknown factor that varies slowly with the size. So has the whole: by the size, where a library
// changes protocol; by the total volume, where it changes algorithm or a cache ends; and by the nodes, as a random
// walk. The factors' logarithms are Gaussian processes, so a measurement corrects the parts that could explain it, and
// what remains unknown of a case grows with its distance from all that was measured.

#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

namespace halocline::detail {

/// The seconds of an operation, by where they go.
struct Parts {
  enum Part : std::uint8_t { node_latency, node_volume, network_latency, network_volume, switches, count };
  std::array<double, count> seconds{};

  double& operator[](Part part) { return seconds[part]; }
  [[nodiscard]] double inside() const { return seconds[node_latency] + seconds[node_volume]; }
  [[nodiscard]] double total() const { return std::reduce(seconds.begin(), seconds.end()); }
};

class Correction {
 public:
  struct Case {
    Parts parts;
    // Logarithms to base 2:
    double bytes = 0;
    double volume = 0;
    double nodes = 0;
    double ranks_per_node = 0;
  };
  struct Measurement {
    Case of;
    double seconds = 0;
  };
  struct Result {
    double factor = 1;     ///< On the parts' total.
    double deviation = 0;  ///< Of its logarithm.
  };

  /// Each case's parts have a total above 0. The time goes as the cube of their number.
  explicit Correction(const std::vector<Measurement>& measurements);

  [[nodiscard]] Result at(const Case& wanted) const;

 private:
  /// A case with the factors found so far.
  struct Point {
    Case of;
    Parts shares{};
    double log_seconds = 0;
    double linear_part = 0;  // of those, if the factors acted through the shares
  };

  [[nodiscard]] Point corrected(const Case& wanted) const;
  static double covariance(const Point& a, const Point& b);
  void factorize();
  void substitute_forward(std::vector<double>& values) const;

  std::vector<Point> points_;
  std::vector<double> weights_;
  std::vector<std::vector<double>> lower_;  // the Cholesky factor of the points' covariance, by rows
};

}  // namespace halocline::detail
