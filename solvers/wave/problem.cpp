#include <cmath>
#include <numbers>

#include <halocline/base/refusal.hpp>
#include <halocline/solvers/wave/problem.hpp>

namespace halocline::wave {

std::vector<double> difference_weights(int order) {
  refuse_if(order < 2 || order > 8 || order % 2 != 0, "a wave's order is 2, 4, 6 or 8, not {}", order);
  const int radius = order / 2;
  std::vector<double> weights{0};
  double binomials = 1;  // (2 radius choose radius - k) / (2 radius choose radius), with alternating signs
  for (int k = 1; k <= radius; ++k) {
    binomials *= -static_cast<double>(radius - k + 1) / (radius + k);
    weights.push_back(-2 * binomials / (k * k));
    weights[0] -= 2 * weights.back();
  }
  return weights;
}

stencil::Job Problem::job() const {
  using stencil::Role;
  const Index radius = order / 2;
  const stencil::Form form{.dimensions = dimensions(),
                           .scalar_bytes = sizeof(float),
                           .fields = {{Role::updated, true}, {Role::previous, false}, {Role::constant, false}},
                           .reach = {radius, radius, dimensions() == 3 ? radius : 0},
                           .reads = order * dimensions() + 3};
  // In three dimensions, the planes that a wide stencil has in flight leave too small a tile.
  const int pass_steps = dimensions() == 2 ? std::max(32 / order, 8) : order == 2 ? 6 : 1;
  stencil::Job job = job_for(form, pass_steps, fmt::format("wave/{}d/order{}", dimensions(), order));
  if (pass_steps > 1) job.measured_steps = {1, 2, pass_steps};
  return job;
}

// The fastest mode alternates in sign from cell to cell.
double Problem::stable_courant_number() const {
  const std::vector<double> weights = difference_weights(order);
  double sum = -std::abs(weights[0]);
  for (const double weight : weights) sum += 2 * std::abs(weight);
  return 2 / std::sqrt(dimensions() * sum);
}

Survey plan_survey(const Problem& problem, const SurveyRequest& request, double slowest, double fastest,
                   std::string_view step_name) {
  constexpr double default_step_share = 0.8;
  for (const double number : {request.spacing, request.time_step.value_or(1), request.frequency.value_or(1)})
    refuse_if(!std::isfinite(number) || number <= 0, "a spacing, time step or frequency must be above 0, not {}",
              number);
  const double longest_step = problem.stable_courant_number() * request.spacing / fastest;
  const double time_step = request.time_step.value_or(default_step_share * longest_step);
  refuse_if(time_step > longest_step,
            "{} {} is unstable: with speeds up to {:g} and a spacing of {:g}, it must be at most {:.4g} at order {}",
            step_name, time_step, fastest, request.spacing, longest_step * (1 - 5e-4), problem.order);
  // At the peak frequency, where the medium is slowest. Lower orders need more cells for the same error in speed.
  const double wavelength = 10 * request.spacing * (problem.order == 2 ? 3 : problem.order == 4 ? 1.5 : 1);
  return {request.spacing, time_step, request.frequency.value_or(slowest / wavelength), request.sources,
          request.receivers};
}

double Survey::wavelet(Index step) const {
  const double phase = std::numbers::pi * (frequency * time_step * static_cast<double>(step) - 1.2);
  const double value = (1 - 2 * phase * phase) * std::exp(-phase * phase);
  return std::abs(value) < 1e-20 ? 0 : value;
}

}  // namespace halocline::wave
