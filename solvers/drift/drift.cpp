#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <halocline/kernels/perceptron/random.hpp>
#include <halocline/mpi_models/error.hpp>
#include <halocline/solvers/drift/drift.hpp>

namespace halocline::drift {
namespace {

struct Scale {
  double mean = 0;
  double spread = 1;

  double operator()(double value) const { return (value - mean) / spread; }
};

/// That gives value(sensor) a mean of 0 and a variance of 1.
template <class Value>
Scale scale_of(const std::vector<Index>& sensors, const Value& value) {
  const auto count = static_cast<double>(sensors.size());
  Scale scale{.spread = 0};
  for (const Index sensor : sensors) scale.mean += value(sensor) / count;
  for (const Index sensor : sensors)
    scale.spread = std::hypot(scale.spread, (value(sensor) - scale.mean) / std::sqrt(count));
  if (!std::isfinite(scale.spread)) throw Error("the values are too large to scale");
  if (scale.spread <= 1e-12 * std::abs(scale.mean)) scale.spread = scale.mean != 0 ? std::abs(scale.mean) : 1;
  return scale;
}

double dot(const std::vector<double>& a, const std::vector<double>& b, Index count) {
  return std::inner_product(a.begin(), a.begin() + count, b.begin(), 0.0);
}

}  // namespace

Lesson lesson_for(const Drift& drift, Index task) {
  const Index calibration = drift.calibration_of(task);
  std::vector<Index> others(drift.sensors.size());
  std::iota(others.begin(), others.end(), 0);
  std::erase(others, drift.sensor_of(task));
  const auto present = [&](Index sensor) { return drift.values[sensor][calibration]; };
  const auto previous = [&](Index sensor) { return drift.values[sensor][calibration - 1]; };
  const auto growth = [&](Index sensor) { return present(sensor) - previous(sensor); };
  const Scale now = scale_of(others, present);
  const Scale before = scale_of(others, previous);
  const Scale step = scale_of(others, growth);

  const auto append_row = [&](Index target, std::vector<double>& table) {
    std::vector<std::pair<double, Index>> by_distance;
    for (const Index other : others) {
      double distance = 0;
      for (Index past = 0; past < calibration; ++past)
        distance = std::hypot(distance, drift.values[other][past] - drift.values[target][past]);
      if (other != target) by_distance.emplace_back(distance, other);
    }
    std::ranges::sort(by_distance);
    for (std::size_t i = 0; i + 1 < others.size(); ++i) table.push_back(now(present(by_distance[i].second)));
    table.push_back(before(previous(target)));
  };
  Lesson lesson{.offset = previous(drift.sensor_of(task)) + step.mean, .spread = step.spread};
  for (const Index target : others) {
    append_row(target, lesson.table);
    lesson.targets.push_back(step(growth(target)));
  }
  append_row(drift.sensor_of(task), lesson.question);
  return lesson;
}

/// A sum of polynomials that are orthogonal on the known times, each kept as its values there and at the next.
double extrapolate(const Drift& drift, Index task) {
  constexpr Index most_terms = 3;
  const Index known = drift.calibration_of(task);
  std::vector<std::vector<double>> basis;
  std::vector<double> next(known + 1, 1.0);
  double value = 0;
  while (std::ssize(basis) < std::min(known, most_terms)) {
    for (const std::vector<double>& lower : basis) {
      const double overlap = dot(next, lower, known) / dot(lower, lower, known);
      for (Index i = 0; i <= known; ++i) next[i] -= overlap * lower[i];
    }
    value += dot(drift.values[drift.sensor_of(task)], next, known) / dot(next, next, known) * next[known];
    basis.push_back(next);
    for (Index i = 0; i <= known; ++i)
      next[i] *= (drift.times[i] - drift.times[0]) / (drift.times[known] - drift.times[0]);
  }
  return value;
}

Drift generate_drift(Index sensors, Index calibrations, Index seed) {
  Drift drift{.times = std::vector<double>(calibrations)};
  std::iota(drift.times.begin(), drift.times.end(), 0);
  for (Index sensor = 0; sensor < sensors; ++sensor) {
    drift.sensors.push_back(std::to_string(sensor));
    drift.values.push_back(perceptron::saturating_drift(seed, sensor, calibrations));
  }
  return drift;
}

}  // namespace halocline::drift
