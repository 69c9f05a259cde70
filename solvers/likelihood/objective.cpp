#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/bytes.hpp>
#include <halocline/solvers/likelihood/objective.hpp>

namespace halocline::likelihood {

Objective::Objective(const AnySpace& space, Communicator world, const Sample& sample, Timers& timers)
    : space_(space),
      world_(std::move(world)),
      sample_(sample),
      timers_(timers),
      parameters_(sample.model.free_parameters()),
      model_(sample.model.free_model()),
      likelihood_(with_space(space, [&](auto own) { return Likelihood(own, model_, sample.own); })) {}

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
  return !find_undefined(model_, values) && integral_signs(model_, values) == start_signs_;
}

Evaluation Objective::evaluate(const Values& values, const Request& request) {
  const Index events = sample_.census.events;
  if (!allowed(values)) return {.nll = {0, model_.parameters, request.order}, .events = events, .bad_events = events};

  const auto add_up = [&](std::span<ExactSum> sums) {
    const auto scope = timers_.time(mpi_timer);
    world_.add_up(sums);
  };
  Evaluation evaluation =
      with_space(space_, [&](auto space) { return likelihood_.evaluate(space, values, request, add_up); });
  if (evaluation.events != events)
    throw AgreedError(fmt::format("an evaluation covered {} events of {}", evaluation.events, events));
  add_constraints(values, evaluation);
  if (!std::isfinite(evaluation.nll.value)) evaluation.bad_events = std::max<Index>(evaluation.bad_events, 1);

  ++passes_.at(request.order);
  path_.add(values);
  path_.add(std::span(&evaluation.nll.value, 1));
  return evaluation;
}

void Objective::add_constraints(const Values& values, Evaluation& evaluation) const {
  Taylor& nll = evaluation.nll;
  ExactSum total;
  (total += nll.value) += evaluation.nll_remainder;
  for (int i = 0; i < std::ssize(values); ++i) {
    if (!parameters_[i].constraint) continue;
    const auto [mean, sigma] = *parameters_[i].constraint;
    const double z = (values[i] - mean) / sigma;
    total += z * z / 2;
    if (!nll.gradient.empty()) nll.gradient[i] += z / sigma;
    if (!nll.hessian.empty()) nll.hessian[pair_index(i, i)] += 1 / (sigma * sigma);
  }
  nll.value = total.value();
  evaluation.nll_remainder = (total += -nll.value).value();
}

Values Objective::first_bad_event() const {
  const std::optional<Index> own = likelihood_.first_bad_event();
  const Index first = world_.all_reduce(own ? deal_of(world_).global(*own) : sample_.census.events, Reduction::min);
  if (first == sample_.census.events) return {};
  Values event;
  for (int column = 0; own && column < sample_.own.observables; ++column) event.push_back(sample_.own(*own, column));
  const int owner = deal_of(world_).owner(first);
  return from_bytes<double>(world_.broadcast(bytes_of(std::span<const double>(event)), owner));
}

double Objective::check_start() {
  const Evaluation first = evaluate(start(), {});
  if (first.bad_events > 0) throw InputError(explain(start(), "at the start values"));
  return first.nll.value;
}

std::string Objective::explain(const Values& values, std::string_view when) {
  const NamedModel& named = sample_.model;
  if (const auto flaw = find_undefined(model_, values)) return named.describe(*flaw, when);
  const Index bad_events = evaluate(values, {}).bad_events;
  const Values event = first_bad_event();
  if (event.empty()) return fmt::format("{}: {}, the likelihood overflows", named.path, when);

  std::vector<std::string> coordinates;
  for (std::size_t i = 0; i < event.size(); ++i)
    coordinates.push_back(fmt::format("{} = {}", named.observables[i], event[i]));
  const std::string at = fmt::format("at the event {}; the total is not positive at {} event(s)",
                                     fmt::join(coordinates, ", "), bad_events);

  // A negative part is to blame before one that is only zero.
  std::pair<double, std::string> worst{HUGE_VAL, ""};
  for (int species = 0; species < std::ssize(model_.species); ++species) {
    if (const double yield = model_.species[species].yield.at(values); yield <= 0 && yield < worst.first)
      worst = {yield, named.describe_yield(species, fmt::format("has a yield of {} {}", yield, at), when)};
    for (int i = 0; i < std::ssize(event); ++i) {
      const double density = Curve(model_.species[species].densities[i], model_.ranges[i], values).at(event[i]);
      const double badness = std::isfinite(density) ? density : -HUGE_VAL;
      const std::string state = density == 0 ? "zero" : density < 0 ? "negative" : fmt::format("{:.3g}", density);
      if (badness < worst.first)
        worst = {badness, named.describe({species, i, fmt::format("is {} {}", state, at)}, when)};
    }
  }
  return worst.second;
}

}  // namespace halocline::likelihood
