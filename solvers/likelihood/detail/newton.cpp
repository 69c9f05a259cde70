#include "newton.hpp"

#include <cmath>

#include "minuit.hpp"

namespace halocline::likelihood {

std::optional<NewtonMinimum> newton_minimum(Objective& objective, double max_edm) {
  constexpr int most_steps = 6;
  NewtonMinimum at{.values = objective.start(), .nll = HUGE_VAL};
  const auto size = static_cast<int>(at.values.size());
  for (int step = 0; step < most_steps; ++step) {
    const Evaluation here = objective.evaluate(at.values, {.order = 2});
    if (here.bad_events > 0 || !(here.nll.value < at.nll) || !positive_definite(here.nll.hessian, size)) break;
    at.nll = here.nll.value;
    at.covariance = inverse_of(here.nll.hessian, size);
    at.edm = 0;
    Values next = at.values;
    for (int i = 0; i < size; ++i) {
      for (int j = 0; j < size; ++j) {
        const double move = at.covariance[pair_index(std::max(i, j), std::min(i, j))] * here.nll.gradient[j];
        next[i] -= move;
        at.edm += move * here.nll.gradient[i] / 2;
      }
    }
    if (at.edm < max_edm) return at;
    at.values = next;
  }
  return std::nullopt;
}

}  // namespace halocline::likelihood
