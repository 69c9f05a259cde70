#include "mlfit/model_file.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <toml++/toml.h>

#include <halocline/mpi_models/detail/text.hpp>

#include "mlfit/formula.hpp"

namespace halocline::drivers::mlfit {
namespace {

constexpr std::string_view format_name = "halocline-model/1";
constexpr std::size_t max_parameters = 500;

/// A key and its value.
struct Entry {
  std::string key;
  const toml::node* node;
  Place place;

  [[noreturn]] void refuse(std::string_view wanted) const { place.fail(fmt::format("'{}' must be {}", key, wanted)); }

  /// In the file's order.
  [[nodiscard]] std::vector<Entry> members(std::string_view wanted) const {
    if (!node->is_table()) refuse(wanted);
    std::vector<Entry> entries;
    for (const auto& [name, value] : *node->as_table())
      entries.push_back({std::string(name.str()), &value, {place.file, value.source().begin.line}});
    std::ranges::sort(entries,
                      [](const Entry& a, const Entry& b) { return a.node->source().begin < b.node->source().begin; });
    return entries;
  }

  [[nodiscard]] double number() const {
    const double value = node->is_number() ? node->value_or(HUGE_VAL) : HUGE_VAL;
    if (!std::isfinite(value)) refuse("a finite number, without quotes");
    return value;
  }

  [[nodiscard]] bool flag() const {
    if (!node->is_boolean()) refuse("true or false");
    return node->value_or(false);
  }

  [[nodiscard]] std::array<double, 2> two_numbers(std::string_view wanted) const {
    const toml::array* const array = node->as_array();
    if (array == nullptr || array->size() != 2 || !array->front().is_number() || !array->back().is_number())
      refuse(wanted);
    return {array->front().value_or(std::nan("")), array->back().value_or(std::nan(""))};
  }

  [[nodiscard]] Range range() const {
    const auto [low, high] = two_numbers("two numbers, [low, high]");
    if (!(low < high)) refuse(fmt::format("[low, high] with low below high, not [{}, {}]", low, high));
    return {low, high};
  }

  [[nodiscard]] Constraint constraint() const {
    const auto [mean, sigma] = two_numbers("two numbers, [mean, sigma]");
    if (!std::isfinite(mean) || !std::isnormal(sigma) || sigma < 0) refuse("[mean, sigma], finite, with sigma above 0");
    return {mean, sigma};
  }

  /// Fails unless the key is one of these.
  void among(std::string_view kind, const std::vector<std::string>& keys) const {
    static_cast<void>(place.look_up(key, kind, keys));
  }
};

Parameter read_parameter(const Entry& entry) {
  const std::string& name = entry.key;
  if (name.empty() || detail::parse_finite(name) || name.find_first_of("(), \t\r\n") != std::string::npos)
    entry.place.fail(fmt::format("'{}' cannot name a parameter: a formula could not use it", name));
  Parameter parameter{.name = name, .line = entry.place.line};
  if (entry.node->is_number()) {
    parameter.start = entry.number();
    parameter.fixed = true;
    return parameter;
  }
  std::optional<double> start;
  for (const Entry& member : entry.members("a number, or a table such as { start = 1, limits = [0, 2] }")) {
    member.among("a key of a parameter", {"start", "truth", "limits", "constraint", "per_event", "fixed"});
    if (member.key == "start") start = member.number();
    if (member.key == "truth") parameter.truth = member.number();
    if (member.key == "limits") parameter.limits = member.range();
    if (member.key == "constraint") parameter.constraint = member.constraint();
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

void read_observable(const Entry& entry, ModelFile& file) {
  const Range range = entry.range();
  if (!std::isfinite(range.high - range.low)) entry.refuse("a finite range");
  if (entry.key == "yield") entry.place.fail("an observable cannot be named 'yield'");
  file.observables.push_back(entry.key);
  file.model.ranges.push_back(range);
}

void read_species(const Entry& entry, ModelFile& file) {
  std::vector<std::string> names;
  for (const Parameter& parameter : file.parameters) names.push_back(parameter.name);
  std::vector<std::string> keys = file.observables;
  keys.emplace_back("yield");

  likelihood::Species species{.densities = std::vector<likelihood::Density>(file.observables.size())};
  std::vector<std::size_t> lines(keys.size());
  for (const Entry& member : entry.members("a table, [species.NAME], with a yield and a shape for each observable")) {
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

toml::table parse_toml(std::string_view text, const std::string& path) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    Place{path, error.source().begin.line}.fail(
        fmt::format("column {}: this is not valid TOML: {}", error.source().begin.column, error.description()));
  }
}

}  // namespace

ModelFile parse_model(std::string_view text, const std::string& path) {
  const toml::table document = parse_toml(text, path);
  const std::vector<Entry> sections = Entry{"", &document, {path}}.members("");
  for (const Entry& section : sections) {
    section.among("a part of a model", {"format", "observables", "parameters", "species"});
    if (section.key == "format" && section.node->value<std::string_view>() != format_name)
      section.refuse(fmt::format("\"{}\", the only one that this release reads", format_name));
  }
  const auto entries_of = [&](std::string_view name) {
    const auto found = std::ranges::find(sections, name, &Entry::key);
    return found == sections.end() ? std::vector<Entry>{} : found->members(fmt::format("a table, [{}]", name));
  };

  ModelFile file{.path = path};
  for (const Entry& entry : entries_of("observables")) read_observable(entry, file);
  if (file.observables.empty()) Place{path}.fail("the model has no [observables], with lines such as x = [0, 1]");
  for (const Entry& entry : entries_of("parameters")) {
    if (file.parameters.size() == max_parameters)
      entry.place.fail(fmt::format("a model may have at most {} parameters", max_parameters));
    file.parameters.push_back(read_parameter(entry));
  }
  file.model.parameters = static_cast<int>(file.parameters.size());
  for (const Entry& entry : entries_of("species")) read_species(entry, file);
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
