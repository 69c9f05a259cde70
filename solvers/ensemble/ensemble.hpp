#pragma once

#include <algorithm>

#include <halocline/comm/communicator.hpp>
#include <halocline/kernels/spaces.hpp>
#include <halocline/solvers/ensemble/problem.hpp>

// Regression by a ring of coupled neural networks. docs/rlnc.md has the method.

namespace halocline::ensemble {

/// Numbers become (value - mean) / spread. Text becomes an input for each category, 1 for its own and 0 for the others.
struct Feature {
  std::string name;
  double mean = 0;
  double spread = 1;
  std::vector<std::string> categories{};  ///< None for numbers.

  [[nodiscard]] int inputs() const { return std::max(static_cast<int>(categories.size()), 1); }
  [[nodiscard]] double standardised(double value) const;
};

/// With the mean and the spread of these values, which are not all the same.
Feature feature_of(const std::string& name, std::span<const double> values);

struct Encoding {
  std::vector<Feature> features;
  Feature target;

  [[nodiscard]] int inputs() const;
};

using AnyVector = Kokkos::View<double*, Kokkos::LayoutStride, Kokkos::HostSpace>;

/// All that it takes to predict.
struct Ensemble {
  Encoding encoding;
  Precision precision = Precision::single;
  perceptron::Shape shape;
  std::vector<perceptron::Weights> learners;

  /// For encoded rows, one after another; in the target's units.
  [[nodiscard]] std::vector<double> predict(const AnySpace& space, std::span<const double> inputs) const;
  /// Sets `y` for the rows of `x`, whose columns are those that it was trained on. It does not communicate.
  void predict(const AnySpace& space, const AnyMatrix<const double>& x, const AnyVector& y) const;
};

/// Collective. Learns y from the rows of x, as rank 0 has them; the other ranks' are not used, and may be empty. The
/// problem's rows and inputs are theirs. Every rank gets the ensemble, with the same bits in any layout. Throws
/// InputError, or AgreedError if the training diverges.
Ensemble train(const AnySpace& space, const Communicator& world, const AnyMatrix<const double>& x,
               const AnyVector::const_type& y, Problem problem = {});

}  // namespace halocline::ensemble
