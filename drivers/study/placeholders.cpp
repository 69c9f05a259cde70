#include "study/placeholders.hpp"

#include <fmt/ranges.h>

#include <halocline/base/text.hpp>

namespace halocline::drivers::study {
namespace {

/// The names, as views into the text.
std::vector<std::string_view> find_names(std::string_view text) {
  std::vector<std::string_view> names;
  for (std::size_t at = text.find('{'); at != std::string_view::npos; at = text.find('{', at + 1)) {
    const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789", at + 1);
    if (end == std::string_view::npos || text[end] != '}' || text[at + 1] < 'a' || end == at + 1) continue;
    if (at == 0 || text[at - 1] != '$') names.push_back(text.substr(at + 1, end - at - 1));
  }
  return names;
}

}  // namespace

Placeholders placeholders_of(const Layout& layout, const std::vector<std::int64_t>& size) {
  Placeholders values{{"layout", to_string(layout)},
                      {"nodes", std::to_string(layout.nodes)},
                      {"ranks", std::to_string(layout.ranks())},
                      {"ranks_per_node", std::to_string(layout.ranks_per_node)},
                      {"threads", std::to_string(layout.threads)},
                      {"cores", std::to_string(layout.cores())},
                      {"cores_per_node", std::to_string(layout.cores() / layout.nodes)}};
  if (!size.empty()) values["size"] = joined(size, "x");
  for (std::size_t axis = 0; axis < size.size(); ++axis)
    values[fmt::format("size{}", axis + 1)] = std::to_string(size[axis]);
  return values;
}

std::vector<std::string> placeholders_in(std::string_view text) {
  const std::vector<std::string_view> names = find_names(text);
  return {names.begin(), names.end()};
}

std::string fill(std::string_view text, const Placeholders& values) {
  std::string filled;
  const char* done = text.data();
  for (const std::string_view name : find_names(text)) {
    const auto value = values.find(name);
    if (value == values.end()) continue;
    filled.append(done, name.data() - 1).append(value->second);
    done = name.data() + name.size() + 1;
  }
  return filled.append(done, text.data() + text.size());
}

}  // namespace halocline::drivers::study
