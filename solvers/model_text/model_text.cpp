#include <algorithm>

#include <fmt/format.h>

#include <halocline/base/toml_entry.hpp>
#include <halocline/solvers/likelihood/model_text.hpp>

namespace halocline::likelihood {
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
  if (!start) entry.place.fail("'{}' has no start value", name);
  parameter.start = *start;
  return parameter;
}

void read_species(const TomlEntry& entry, NamedModel& model) {
  std::vector<std::string> keys = model.samples.back().observables;
  if (keys.empty()) keys = model.shared.observables;
  if (keys.empty()) Place{model.path}.fail("the model has no [observables], with lines such as x = [0, 1]");
  keys.emplace_back("yield");
  std::vector<Formula> formulas(keys.size(), "");
  for (const TomlEntry& member :
       entry.members("a table, [species.NAME], with a yield and a shape for each observable")) {
    const int index = member.place.look_up(member.key, "'yield' or an observable", keys);
    auto text = member.node->value_exact<std::string>();
    if (!text && member.key == "yield") text = fmt::format("{}", member.number());
    if (!text) member.refuse("a shape in quotes, such as \"gauss(mu, sigma)\"");
    // TOML drops a line break that follows opening triple quotes, so lines are counted back from the end.
    const std::size_t last = member.node->source().end.line;
    formulas[index] = {*text, last - std::min<std::size_t>(std::ranges::count(*text, '\n'), last - member.place.line)};
  }
  if (const auto absent = std::ranges::find(formulas, 0, &Formula::line); absent != formulas.end())
    entry.place.fail("species '{}' has no line for '{}'", entry.key, keys[absent - formulas.begin()]);
  model.add_species(entry.key, formulas.back(), {formulas.begin(), formulas.end() - 1}, entry.place.line);
}

std::vector<TomlEntry> entries_of(const std::vector<TomlEntry>& sections, std::string_view name) {
  const auto found = std::ranges::find(sections, name, &TomlEntry::key);
  return found == sections.end() ? std::vector<TomlEntry>{} : found->members(fmt::format("a table, [{}]", name));
}

void read_observables(const std::vector<TomlEntry>& sections, NamedModel& model) {
  for (const TomlEntry& entry : entries_of(sections, "observables")) {
    if (entry.key == "yield") entry.place.fail("an observable cannot be named 'yield'");
    model.add_observable(entry.key, read_range(entry), entry.place.line);
  }
}

void read_sample(const TomlEntry& entry, NamedModel& model) {
  const std::vector<TomlEntry> sections = entry.members("a table, with [samples.NAME.species.NAME]");
  for (const TomlEntry& section : sections) section.among("a part of a sample", {"observables", "species"});
  model.add_sample(entry.key, entry.place.line);
  read_observables(sections, model);
  for (const TomlEntry& species : entries_of(sections, "species")) read_species(species, model);
  if (model.samples.back().species.empty())
    entry.place.fail("sample '{0}' has no [samples.{0}.species.NAME]", entry.key);
}

}  // namespace

NamedModel parse_model(std::string_view text, const std::string& path) {
  const toml::table document = parse_toml(text, path);
  const std::vector<TomlEntry> sections = TomlEntry{"", &document, {path}}.members("");
  for (const TomlEntry& section : sections) {
    section.among("a part of a model", {"format", "observables", "parameters", "species", "samples"});
    section.check_format(format_name);
  }

  NamedModel model{.path = path};
  read_observables(sections, model);
  for (const TomlEntry& entry : entries_of(sections, "parameters")) {
    if (model.parameters.size() == max_parameters)
      entry.place.fail("a model may have at most {} parameters", max_parameters);
    model.add_parameter(read_parameter(entry));
  }
  for (const TomlEntry& entry : entries_of(sections, "species")) read_species(entry, model);
  for (const TomlEntry& entry : entries_of(sections, "samples")) read_sample(entry, model);
  if (model.samples[0].observables.empty())
    Place{path}.fail("the model has no [observables], with lines such as x = [0, 1]");
  if (model.samples[0].species.empty()) Place{path}.fail("the model has no [species.NAME]");
  return model;
}

}  // namespace halocline::likelihood
