#include <cmath>

#include <halocline/base/toml_entry.hpp>

namespace halocline {

toml::table parse_toml(std::string_view text, const std::string& path) {
  // toml++ limits the depth of brackets, but a.b.c nests as deep as it is long, which would overflow the stack.
  constexpr int most_dots = 10'000;
  refuse_if(std::ranges::count(text, '.') > most_dots,
            "{}: a TOML file may have at most {} dots, in its keys, numbers and comments", path, most_dots);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    Place{path, error.source().begin.line}.fail("column {}: this is not valid TOML: {}", error.source().begin.column,
                                                error.description());
  }
}

void TomlEntry::refuse(std::string_view wanted) const { place.fail("'{}' must be {}", key, wanted); }

void TomlEntry::among(std::string_view kind, const std::vector<std::string>& keys) const {
  static_cast<void>(place.look_up(key, kind, keys));
}

void TomlEntry::check_format(std::string_view name) const {
  if (key == "format" && node->value<std::string_view>() != name)
    refuse(fmt::format("\"{}\", the only one that this release reads", name));
}

std::vector<TomlEntry> TomlEntry::members(std::string_view wanted) const {
  if (!node->is_table()) refuse(wanted);
  std::vector<TomlEntry> entries;
  for (const auto& [name, value] : *node->as_table())
    entries.push_back({std::string(name.str()), &value, {place.file, value.source().begin.line}});
  std::ranges::sort(entries,
                    [](const auto& a, const auto& b) { return a.node->source().begin < b.node->source().begin; });
  return entries;
}

std::vector<TomlEntry> TomlEntry::items() const {
  if (!node->is_array()) return {*this};
  std::vector<TomlEntry> entries;
  for (const toml::node& item : *node->as_array())
    entries.push_back({key, &item, {place.file, item.source().begin.line}});
  return entries;
}

double TomlEntry::number() const {
  const double value = node->is_number() ? node->value_or(HUGE_VAL) : HUGE_VAL;
  if (!std::isfinite(value)) refuse("a finite number, without quotes");
  return value;
}

std::int64_t TomlEntry::whole(std::int64_t least, std::int64_t most) const {
  const double value = node->is_number() ? node->value_or(HUGE_VAL) : HUGE_VAL;  // so that 1e6 will do
  if (value != std::floor(value) || value < static_cast<double>(least) || value > static_cast<double>(most))
    refuse(fmt::format("a whole number from {} to {}, without quotes", least, most));
  return static_cast<std::int64_t>(value);
}

bool TomlEntry::flag() const {
  if (!node->is_boolean()) refuse("true or false");
  return node->value_or(false);
}

std::string TomlEntry::text() const {
  if (!node->is_string()) refuse("text in quotes");
  return node->value_or("");
}

}  // namespace halocline
