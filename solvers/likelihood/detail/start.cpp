#include "start.hpp"

#include <algorithm>
#include <cmath>

namespace halocline::likelihood {
namespace {

double sum_of_yields(const Objective& objective, const Values& values) {
  double sum = 0;
  for (const SampleModel& model : objective.models()) {
    for (const Species& species : model.indexed.species) sum += model.expression(species.yield).at(values);
  }
  return sum;
}

/// A yield of 0 leaves its species' shape free to go anywhere, so it begins at the sample's statistical error.
Values lifted_start(Objective& objective) {
  const Values start = objective.start();
  Values lifted = start;
  for (const SampleModel& model : objective.models()) {
    for (const Species& species : model.indexed.species) {
      if (const int i = model.expression(species.yield).leaf.parameter; i >= 0 && start[i] == 0)
        lifted[i] =
            std::min(std::sqrt(objective.data().census().squared_weights), objective.parameters()[i].limits.high / 2);
    }
  }
  return lifted == start || objective.evaluate(lifted, {}).bad_events > 0 ? start : lifted;
}

}  // namespace

/// At the minimum the yields add up to the events. Where they start far from that, the shapes would bend to make up
/// for it, so they are first scaled together.
Values balanced_start(Objective& objective) {
  const Values start = lifted_start(objective);
  const std::vector<int> scaling = scaling_parameters(objective.models(), start);
  Values scaled = start;
  for (const int i : scaling) scaled[i] = 0;
  const double held = sum_of_yields(objective, scaled);
  const double free = sum_of_yields(objective, start) - held;
  const double wanted = objective.data().census().weights - held;
  if (!(free > 0 && wanted > 0) || (free > wanted / 1.5 && free < wanted * 1.5)) return start;

  for (const int i : scaling) {
    const Range limits = objective.parameters()[i].limits;
    scaled[i] = std::clamp(start[i] * (wanted / free), limits.low, limits.high);
  }
  const Evaluation there = objective.evaluate(scaled, {});
  return there.bad_events == 0 && there.nll.value < objective.evaluate(start, {}).nll.value ? scaled : start;
}

}  // namespace halocline::likelihood
