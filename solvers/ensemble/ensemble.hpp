#pragma once

#include <algorithm>

#include <halocline/comm/communicator.hpp>
#include <halocline/kernels/spaces.hpp>
#include <halocline/solvers/ensemble/problem.hpp>

// Regression by a ring of coupled neural networks. docs/how-the-workloads-work.md has the method.

namespace halocline::ensemble {

/// Numbers become (value - mean) / spread, and a gap becomes the mean. Text becomes an input for each category, 1 for
/// its own and 0 for the others.
struct Feature {
  std::string name;
  double mean = 0;
  double spread = 1;
  std::vector<std::string> categories{};  ///< None for numbers.
  bool marks_gaps = false;                ///< With a second input, which is 1 at a gap.
  /// If its numbers are days since 1970: "day", "month" or "year" for what its table had first, or else empty.
  std::optional<std::string> date_order{};

  [[nodiscard]] int inputs() const {
    return categories.empty() ? (marks_gaps ? 2 : 1) : static_cast<int>(categories.size());
  }
  [[nodiscard]] double standardised(double value) const;
  /// Sets the inputs of a number, or of a gap if it is NaN.
  void encode(double value, double* inputs) const;
};

/// With the mean and the spread of these values. It marks gaps if they have some.
Feature feature_of(const std::string& name, std::span<const double> with_gaps);

struct Encoding {
  std::vector<Feature> features;
  Feature target;

  [[nodiscard]] int inputs() const;
};

using AnyVector = Kokkos::View<double*, Kokkos::LayoutStride, Kokkos::HostSpace>;

/// By row, in the target's units.
struct Predictions {
  std::vector<double> means;
  std::vector<double> spreads;  ///< The standard deviation of the members' predictions.
};

/// All that it takes to predict.
struct Ensemble {
  Encoding encoding;
  Precision precision = Precision::single;
  perceptron::Shape shape;
  std::vector<perceptron::Weights> learners;

  /// For encoded rows, one after another.
  [[nodiscard]] Predictions predict(const AnySpace& space, std::span<const double> inputs) const;
  /// Sets `y`, and `spread` unless it is empty, for the rows of `x`, whose columns are those that it was trained on. It
  /// does not communicate.
  void predict(const AnySpace& space, const AnyMatrix<const double>& x, const AnyVector& y,
               const AnyVector& spread = {}) const;
};

/// Collective. Learns y from the rows of x, as rank 0 has them; the other ranks' are not used, and may be empty. The
/// problem's rows and inputs are theirs. NaN is a gap, and a row without a target is left out. Every rank gets the
/// ensemble, with the same bits in any layout. Throws InputError, or AgreedError if the training diverges.
Ensemble train(const AnySpace& space, const Communicator& world, const AnyMatrix<const double>& x,
               const AnyVector::const_type& y, Problem problem = {});

}  // namespace halocline::ensemble
