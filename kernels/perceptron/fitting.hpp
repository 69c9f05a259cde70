#pragma once

// Trains one network on a few rows until it fits them.

#include <functional>
#include <limits>
#include <span>

#include <halocline/kernels/perceptron/perceptron.hpp>

namespace halocline::perceptron {

/// The error is looked at after every so many epochs, and at the limit.
inline constexpr Index epochs_between_checks = 32;

/// How far training has come. If it stopped at a check, going on gives the same bits as never having stopped.
struct Progress {
  Index epochs = 0;
  double rate = 0;  ///< It is halved, and the epochs since the last check are undone, whenever the error has grown.
  double sse = std::numeric_limits<double>::infinity();
};

/// Back-propagation on all rows at once, in double precision.
class Fitting {
 public:
  /// `table` has a row of the shape's inputs for each target.
  Fitting(Shape shape, std::span<const double> table, std::span<const double> targets, std::span<const double> weights);

  /// Until the sum of squared errors is at most `sse`, or `progress` has `epochs`. It calls `pause` every few tenths
  /// of a millisecond.
  void train(double sse, Index epochs, Progress& progress, const std::function<void()>& pause);

  /// How many more epochs `sse` would take at this rate, up to `limit`, if the outputs stayed linear in the weights.
  /// Unlike the error's recent fall, this sees the slow modes that faster ones still hide.
  [[nodiscard]] double epochs_to(double sse, double rate, double limit) const;

  [[nodiscard]] double predict(std::span<const double> row) const;
  [[nodiscard]] Weights weights() const { return network().weights(); }

 private:
  [[nodiscard]] Perceptron<double> network() const { return {shape_, storage_.data()}; }
  [[nodiscard]] double squared_error() const;
  [[nodiscard]] std::vector<double> gradient(Index row) const;
  void try_epochs(Index count, Progress& progress) const;

  Shape shape_;
  Inputs<double> inputs_;
  std::vector<double> targets_;
  std::vector<std::uint32_t> order_;
  Matrix<double> storage_;  // the weights, and a copy
  Matrix<double> scratch_;
  Matrix<double> outputs_;
};

}  // namespace halocline::perceptron
