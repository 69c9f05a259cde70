#include <halocline/base/refusal.hpp>
#include <halocline/solvers/likelihood/objective.hpp>

#include "detail/sample_term.hpp"

namespace halocline::likelihood {

Objective::Objective(Team team, const Dataset& data)
    : team_(std::move(team)),
      data_(data),
      parameters_(data.model.free_parameters()),
      models_(data.model.free_samples()) {
  for (const SampleModel& model : models_)
    terms_.push_back(std::make_unique<SampleTerm>(team_, model, data.samples[terms_.size()], start()));
}

Objective::~Objective() = default;

Values Objective::start() const {
  Values values;
  for (const Parameter& parameter : parameters_) values.push_back(parameter.start);
  return values;
}

bool Objective::allowed(const Values& values) const {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto [low, high] = parameters_[i].limits;
    const double rounding = 1e-9 * std::max(std::abs(values[i]), std::abs(parameters_[i].start));
    if (!std::isfinite(values[i]) || !Range{low - rounding, high + rounding}.holds(values[i])) return false;
  }
  return std::ranges::all_of(terms_, [&](const auto& term) { return term->allows(values); });
}

Evaluation Objective::evaluate(const Values& values, const Request& request) {
  const auto size = static_cast<int>(values.size());
  Evaluation total{.nll = {0, size, request.order},
                   .scores = Values(request.scores ? pair_count(size) : 0),
                   .events = data_.census().events};
  if (!allowed(values)) {
    total.bad_events = std::max<Index>(total.events, 1);
    return total;
  }
  Taylor& nll = total.nll;
  ExactSum sum;
  for (const auto& term : terms_) term->add(values, request, sum, total);
  for (int i = 0; i < size; ++i) {
    if (!parameters_[i].constraint) continue;
    const auto [mean, sigma] = *parameters_[i].constraint;
    const double z = (values[i] - mean) / sigma;
    sum += z * z / 2;
    if (request.order > 0) nll.gradient[i] += z / sigma;
    if (request.order > 1) nll.hessian[pair_index(i, i)] += 1 / (sigma * sigma);
  }
  total.set_nll(sum);
  if (!std::isfinite(nll.value)) total.bad_events = std::max<Index>(total.bad_events, 1);

  ++passes_.at(request.order);
  path_.add(values);
  path_.add(std::span(&nll.value, 1));
  return total;
}

double Objective::check_start() {
  constexpr std::string_view when = "at the start values";
  const Evaluation first = evaluate(start(), {});
  if (first.bad_events == 0) return first.nll.value;
  for (const auto& term : terms_) {
    if (const std::string cause = term->explain(start(), when); !cause.empty()) throw InputError(cause);
  }
  reject("{}: {}, the likelihood overflows", data_.model.path, when);
}

}  // namespace halocline::likelihood
