#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/solvers/likelihood/named_model.hpp>

#include "detail/formula.hpp"

namespace halocline::likelihood {

void NamedModel::add_observable(const std::string& name, Range range, std::size_t line) {
  const Place place{path, line};
  SampleModel& sample = samples.back();
  if (!sample.species.empty()) place.fail("'{}' comes after a species, which has no density for it", name);
  if (!(range.low < range.high) || !std::isfinite(range.high - range.low))
    place.fail("'{}' must be a finite range, not [{}, {}]", name, range.low, range.high);
  sample.observables.push_back(name);
  sample.indexed.ranges.push_back(range);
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
}

void NamedModel::add_sample(const std::string& name, std::size_t line) {
  const Place place{path, line};
  if (name.empty() || name.find('=') != std::string::npos) place.fail("'{}' cannot name a sample", name);
  if (std::ranges::count(samples, name, &SampleModel::name) > 0) place.fail("sample '{}' is given twice", name);
  if (samples.back().name.empty()) {
    if (!samples.back().species.empty()) place.fail("in a model with samples, each species belongs to one of them");
    shared = samples.back();
    samples.clear();
  }
  samples.push_back({.name = name});
}

void NamedModel::add_species(const std::string& name, const Formula& yield, const std::vector<Formula>& densities,
                             std::size_t line) {
  SampleModel sample = samples.back();  // which stays as it is if this fails
  if (sample.observables.empty()) {
    sample.observables = shared.observables;
    sample.indexed.ranges = shared.indexed.ranges;
  }
  if (densities.size() != sample.observables.size() || densities.empty()) {
    Place{path, line}.fail("species '{}' has {} densities, for {} observable(s)", name, densities.size(),
                           sample.observables.size());
  }
  if (std::ranges::count(sample.species, name) > 0) Place{path, line}.fail("species '{}' is given twice", name);
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters) names.push_back(parameter.name);
  const FormulaReader reader{names, sample.quantities};
  Species& added = sample.indexed.species.emplace_back(Species{reader.number(yield.text, {path, yield.line})});
  std::vector<std::string>& places = sample.places.emplace_back();
  for (const Formula& density : densities) {
    added.densities.push_back(reader.density(density.text, {path, density.line}));
    places.push_back(Place{path, density.line}.str());
  }
  places.push_back(Place{path, yield.line}.str());
  sample.species.push_back(name);
  sample.indexed.parameters = static_cast<int>(sample.quantities.size());

  for (const Expression& quantity : sample.quantities) {
    for (const int index : quantity.parameters()) parameters[index].used = true;
  }
  samples.back() = std::move(sample);
}

void NamedModel::check_complete() const {
  for (const SampleModel& sample : samples) {
    refuse_if(sample.species.empty(), "{}: {} needs an observable and a species", path,
              sample.name.empty() ? "it" : fmt::format("sample '{}'", sample.name));
  }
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

std::vector<SampleModel> NamedModel::free_samples() const {
  std::vector<Operand> operands;
  int next = 0;
  for (const Parameter& parameter : parameters)
    operands.push_back(parameter.free() ? Operand{.parameter = next++} : Operand{.constant = parameter.start});
  std::vector<SampleModel> free;
  for (const SampleModel& sample : samples) free.push_back(sample.substituted(operands));
  return free;
}

Expression SampleModel::expression(const Operand& operand) const {
  return operand.varies() ? quantities[operand.parameter] : Expression{.leaf = operand};
}

SampleModel SampleModel::substituted(const std::vector<Operand>& operands) const {
  SampleModel result = *this;
  result.quantities.clear();
  std::vector<Operand> by_quantity;
  for (const Expression& quantity : quantities) {
    Expression replaced = quantity.substituted(operands);
    by_quantity.push_back(replaced.varies() ? Operand{static_cast<int>(result.quantities.size())} : replaced.leaf);
    if (replaced.varies()) result.quantities.push_back(std::move(replaced));
  }
  result.indexed = indexed.substituted(by_quantity);
  return result;
}

std::string SampleModel::describe(const Flaw& flaw, std::string_view when) const {
  return fmt::format("{}: {}, the density of '{}' in species '{}' {}", places[flaw.species][flaw.observable], when,
                     observables[flaw.observable], qualified(species[flaw.species]), flaw.cause);
}

std::string SampleModel::describe_yield(std::size_t index, std::string_view what, std::string_view when) const {
  return fmt::format("{}: {}{}species '{}' {}", places[index].back(), when, when.empty() ? "" : ", ",
                     qualified(species[index]), what);
}

std::vector<int> scaling_parameters(const std::vector<SampleModel>& samples, const Values& values) {
  std::set<int> all;
  for (const SampleModel& sample : samples) {
    for (const Species& species : sample.indexed.species)
      std::ranges::copy(sample.expression(species.yield).scaling_parameters(values), std::inserter(all, all.end()));
  }
  return {all.begin(), all.end()};
}

}  // namespace halocline::likelihood
