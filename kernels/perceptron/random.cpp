#include <cmath>
#include <numbers>

#include <halocline/kernels/perceptron/random.hpp>

#include "common/detail/random_stream.hpp"

namespace halocline::perceptron {

using detail::RandomStream;

namespace {

/// Box and Muller's, from one given uniform number and the next.
double normal(double uniform, RandomStream& stream) {
  return std::sqrt(-2 * std::log(uniform)) * std::cos(2 * std::numbers::pi * stream.uniform());
}

}  // namespace

Weights initial_weights(Shape shape, std::uint64_t seed, Index learner) {
  RandomStream stream(seed, RandomStream::weights, learner);
  Weights weights;
  const auto draw = [&](Index count, double most) {
    for (Index i = 0; i < count; ++i) weights.push_back(most * (2 * stream.uniform() - 1));
  };
  draw(Index{shape.hidden} * (shape.inputs + 1), std::sqrt(3.0 / (shape.inputs + 1)));
  draw(shape.hidden, std::sqrt(1.0 / shape.hidden));
  weights.push_back(0);
  return weights;
}

void draw_bootstrap(std::uint64_t seed, Index learner, std::span<std::uint32_t> rows) {
  RandomStream stream(seed, RandomStream::bootstrap, learner);
  const auto count = static_cast<double>(rows.size());
  for (std::uint32_t& row : rows) row = static_cast<std::uint32_t>(std::min(stream.uniform() * count, count - 1));
}

std::array<double, friedman_inputs + 1> friedman_row(std::uint64_t seed, Index row) {
  using std::numbers::pi;
  RandomStream stream(seed, RandomStream::table_row, row);
  std::array<double, friedman_inputs + 1> x;
  for (double& value : x) value = stream.uniform();
  const double noise = normal(x.back(), stream);
  x.back() = 10 * std::sin(pi * x[0] * x[1]) + 20 * (x[2] - 0.5) * (x[2] - 0.5) + 10 * x[3] + 5 * x[4] + noise;
  return x;
}

std::vector<double> saturating_drift(std::uint64_t seed, Index sensor, Index calibrations) {
  RandomStream stream(seed, RandomStream::table_row, sensor);
  const double amplitude = 0.8 + 0.4 * stream.uniform();
  const double time_constant = 1.5 + 2 * stream.uniform();
  std::vector<double> drift;
  for (Index time = 0; time < calibrations; ++time) {
    const double noise = 0.002 * normal(stream.uniform(), stream);
    drift.push_back(amplitude * (1 - std::exp(-static_cast<double>(time) / time_constant)) + noise);
  }
  return drift;
}

double normal_draw(std::uint64_t seed, Index item) {
  RandomStream stream(seed, RandomStream::event, item);
  return normal(stream.uniform(), stream);
}

}  // namespace halocline::perceptron
