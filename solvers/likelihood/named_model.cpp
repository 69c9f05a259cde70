#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/solvers/likelihood/named_model.hpp>

#include "detail/formula.hpp"

namespace halocline::likelihood {

void NamedModel::add_observable(const std::string& name, Range range, std::size_t line) {
  const Place place{path, line};
  if (!species.empty()) place.fail("'{}' comes after a species, which has no density for it", name);
  if (!(range.low < range.high) || !std::isfinite(range.high - range.low))
    place.fail("'{}' must be a finite range, not [{}, {}]", name, range.low, range.high);
  observables.push_back(name);
  indexed.ranges.push_back(range);
}

void NamedModel::add_parameter(const Parameter& parameter) {
  const Place place{path, parameter.line};
  const std::string& name = parameter.name;
  if (name.empty() || parse_finite(name) || name.find_first_of("(), \t\r\n") != std::string::npos)
    place.fail("'{}' cannot name a parameter: a formula could not use it", name);
  if (std::ranges::count(parameters, name, &Parameter::name) > 0) place.fail("'{}' is given twice", name);
  if (const auto [low, high] = parameter.limits; !parameter.limits.holds(parameter.start) || !(low < high))
    place.fail("'{}' starts at {}, outside its limits [{}, {}]", name, parameter.start, low, high);
  if (parameter.constraint && !(parameter.constraint->sigma > 0))
    place.fail("the constraint of '{}' must have a sigma above 0", name);
  parameters.push_back(parameter);
  ++indexed.parameters;
}

void NamedModel::add_species(const std::string& name, const Formula& yield, const std::vector<Formula>& densities,
                             std::size_t line) {
  if (densities.size() != observables.size()) {
    Place{path, line}.fail("species '{}' has {} densities, for {} observable(s)", name, densities.size(),
                           observables.size());
  }
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters) names.push_back(parameter.name);
  const std::optional<double> constant = parse_finite(yield.text);
  Species added{constant ? Operand{.constant = *constant}
                         : Operand{.parameter = Place{path, yield.line}.look_up(yield.text, "a parameter", names)}};
  std::vector<std::size_t> own_lines;
  for (const Formula& density : densities) {
    added.densities.push_back(parse_density(density.text, names, {path, density.line}));
    own_lines.push_back(density.line);
  }
  own_lines.push_back(yield.line);

  if (added.yield.varies()) parameters[added.yield.parameter].used = true;
  for (const Density& density : added.densities) {
    for (const int index : parameters_of(density)) parameters[index].used = true;
  }
  species.push_back(name);
  indexed.species.push_back(std::move(added));
  lines.push_back(std::move(own_lines));
}

NamedModel NamedModel::scaled_to(double events) const {
  NamedModel scaled = *this;
  for (Parameter& parameter : scaled.parameters) {
    if (!std::exchange(parameter.per_event, false)) continue;
    parameter.start *= events;
    parameter.limits = {parameter.limits.low * events, parameter.limits.high * events};
    if (parameter.truth) *parameter.truth *= events;
    if (auto& constraint = parameter.constraint) constraint = {constraint->mean * events, constraint->sigma * events};
  }
  return scaled;
}

std::vector<Parameter> NamedModel::free_parameters() const {
  std::vector<Parameter> free;
  std::ranges::copy_if(parameters, std::back_inserter(free), &Parameter::free);
  return free;
}

Model NamedModel::free_model() const {
  std::vector<Operand> operands;
  int next = 0;
  for (const Parameter& parameter : parameters) operands.push_back({parameter.free() ? next++ : -1, parameter.start});
  return indexed.substituted(operands);
}

std::string NamedModel::describe(const Flaw& flaw, std::string_view when) const {
  return fmt::format("{}: {}, the density of '{}' in species '{}' {}",
                     Place{path, lines[flaw.species][flaw.observable]}.str(), when, observables[flaw.observable],
                     species[flaw.species], flaw.cause);
}

std::string NamedModel::describe_yield(std::size_t index, std::string_view what, std::string_view when) const {
  return fmt::format("{}: {}{}species '{}' {}", Place{path, lines[index].back()}.str(), when, when.empty() ? "" : ", ",
                     species[index], what);
}

}  // namespace halocline::likelihood
