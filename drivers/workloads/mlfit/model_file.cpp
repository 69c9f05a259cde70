#include "model_file.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <halocline/base/text.hpp>

#include "formats/toml_entry.hpp"
#include "formula.hpp"

namespace halocline::drivers::mlfit {
namespace {

constexpr std::string_view format_name = "halocline-model/1";
constexpr std::size_t max_parameters = 500;

std::array<double, 2> two_numbers(const TomlEntry& entry, std::string_view wanted) {
  const toml::array* const array = entry.node->as_array();
  if (array == nullptr || array->size() != 2 || !array->front().is_number() || !array->back().is_number())
    entry.refuse(wanted);
  return {array->front().value_or(std::nan("")), array->back().value_or(std::nan(""))};
}

Range read_range(const TomlEntry& entry) {
  const auto [low, high] = two_numbers(entry, "two numbers, [low, high]");
  if (!(low < high)) entry.refuse(fmt::format("[low, high] with low below high, not [{}, {}]", low, high));
  return {low, high};
}

Constraint read_constraint(const TomlEntry& entry) {
  const auto [mean, sigma] = two_numbers(entry, "two numbers, [mean, sigma]");
  if (!std::isfinite(mean) || !std::isnormal(sigma) || sigma < 0)
    entry.refuse("[mean, sigma], finite, with sigma above 0");
  return {mean, sigma};
}

Parameter read_parameter(const TomlEntry& entry) {
  const std::string& name = entry.key;
  if (name.empty() || parse_finite(name) || name.find_first_of("(), \t\r\n") != std::string::npos)
    entry.place.fail(fmt::format("'{}' cannot name a parameter: a formula could not use it", name));
  Parameter parameter{.name = name, .line = entry.place.line};
  if (entry.node->is_number()) {
    parameter.start = entry.number();
    parameter.fixed = true;
    return parameter;
  }
  std::optional<double> start;
  for (const TomlEntry& member : entry.members("a number, or a table such as { start = 1, limits = [0, 2] }")) {
    member.among("a key of a parameter", {"start", "truth", "limits", "constraint", "per_event", "fixed"});
    if (member.key == "start") start = member.number();
    if (member.key == "truth") parameter.truth = member.number();
    if (member.key == "limits") parameter.limits = read_range(member);
    if (member.key == "constraint") parameter.constraint = read_constraint(member);
    if (member.key == "per_event") parameter.per_event = member.flag();
    if (member.key == "fixed") parameter.fixed = member.flag();
  }
  if (!start) entry.place.fail(fmt::format("'{}' has no start value", name));
  if (!parameter.limits.holds(*start)) {
    entry.place.fail(fmt::format("'{}' starts at {}, outside its limits [{}, {}]", name, *start, parameter.limits.low,
                                 parameter.limits.high));
  }
  parameter.start = *start;
  return parameter;
}

void read_observable(const TomlEntry& entry, ModelFile& file) {
  const Range range = read_range(entry);
  if (!std::isfinite(range.high - range.low)) entry.refuse("a finite range");
  if (entry.key == "yield") entry.place.fail("an observable cannot be named 'yield'");
  file.observables.push_back(entry.key);
  file.model.ranges.push_back(range);
}

void read_species(const TomlEntry& entry, ModelFile& file) {
  std::vector<std::string> names;
  for (const Parameter& parameter : file.parameters) names.push_back(parameter.name);
  std::vector<std::string> keys = file.observables;
  keys.emplace_back("yield");

  likelihood::Species species{.densities = std::vector<likelihood::Density>(file.observables.size())};
  std::vector<std::size_t> lines(keys.size());
  for (const TomlEntry& member :
       entry.members("a table, [species.NAME], with a yield and a shape for each observable")) {
    const int index = member.place.look_up(member.key, "'yield' or an observable", keys);
    lines[index] = member.place.line;
    const auto text = member.node->value_exact<std::string>();
    if (member.key == "yield") {
      species.yield = text ? likelihood::Operand{.parameter = member.place.look_up(*text, "a parameter", names)}
                           : likelihood::Operand{.constant = member.number()};
      continue;
    }
    if (!text) member.refuse("a shape in quotes, such as \"gauss(mu, sigma)\"");
    // TOML drops a line break that follows opening triple quotes, so lines are counted back from the end.
    const std::size_t last = member.node->source().end.line;
    const std::size_t breaks = std::min<std::size_t>(std::ranges::count(*text, '\n'), last - member.place.line);
    species.densities[index] = parse_density(*text, names, {file.path, last - breaks});
  }
  if (const auto absent = std::ranges::find(lines, 0); absent != lines.end())
    entry.place.fail(fmt::format("species '{}' has no line for '{}'", entry.key, keys[absent - lines.begin()]));

  if (species.yield.varies()) file.parameters[species.yield.parameter].used = true;
  for (const likelihood::Density& density : species.densities) {
    for (const int index : parameters_of(density)) file.parameters[index].used = true;
  }
  file.species.push_back(entry.key);
  file.model.species.push_back(std::move(species));
  file.lines.push_back(std::move(lines));
}

}  // namespace

ModelFile parse_model(std::string_view text, const std::string& path) {
  const toml::table document = parse_toml(text, path);
  const std::vector<TomlEntry> sections = TomlEntry{"", &document, {path}}.members("");
  for (const TomlEntry& section : sections) {
    section.among("a part of a model", {"format", "observables", "parameters", "species"});
    section.check_format(format_name);
  }
  const auto entries_of = [&](std::string_view name) {
    const auto found = std::ranges::find(sections, name, &TomlEntry::key);
    return found == sections.end() ? std::vector<TomlEntry>{} : found->members(fmt::format("a table, [{}]", name));
  };

  ModelFile file{.path = path};
  for (const TomlEntry& entry : entries_of("observables")) read_observable(entry, file);
  if (file.observables.empty()) Place{path}.fail("the model has no [observables], with lines such as x = [0, 1]");
  for (const TomlEntry& entry : entries_of("parameters")) {
    if (file.parameters.size() == max_parameters)
      entry.place.fail(fmt::format("a model may have at most {} parameters", max_parameters));
    file.parameters.push_back(read_parameter(entry));
  }
  file.model.parameters = static_cast<int>(file.parameters.size());
  for (const TomlEntry& entry : entries_of("species")) read_species(entry, file);
  if (file.species.empty()) Place{path}.fail("the model has no [species.NAME]");
  return file;
}

ModelFile ModelFile::scaled_to(double events) const {
  ModelFile scaled = *this;
  for (Parameter& parameter : scaled.parameters) {
    if (!std::exchange(parameter.per_event, false)) continue;
    parameter.start *= events;
    parameter.limits = {parameter.limits.low * events, parameter.limits.high * events};
    if (parameter.truth) *parameter.truth *= events;
    if (auto& constraint = parameter.constraint) constraint = {constraint->mean * events, constraint->sigma * events};
  }
  return scaled;
}

std::vector<Parameter> ModelFile::free_parameters() const {
  std::vector<Parameter> free;
  std::ranges::copy_if(parameters, std::back_inserter(free), &Parameter::free);
  return free;
}

likelihood::Model ModelFile::free_model() const {
  std::vector<likelihood::Operand> operands;
  int next = 0;
  for (const Parameter& parameter : parameters) operands.push_back({parameter.free() ? next++ : -1, parameter.start});
  return model.substituted(operands);
}

std::string ModelFile::describe(const likelihood::Flaw& flaw, std::string_view when) const {
  return fmt::format("{}:{}: {}, the density of '{}' in species '{}' {}", path, lines[flaw.species][flaw.observable],
                     when, observables[flaw.observable], species[flaw.species], flaw.cause);
}

}  // namespace halocline::drivers::mlfit
