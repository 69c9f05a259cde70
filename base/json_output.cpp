#include <algorithm>

#include <fmt/format.h>

#include <halocline/base/files.hpp>
#include <halocline/base/json_output.hpp>
#include <halocline/base/text.hpp>

namespace halocline {

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void write_json(const std::filesystem::path& path, const Json& json) { write_text(path, to_text(json, 1) + '\n'); }

std::string plain_text(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
  if (!value.is_array()) return value.dump();
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(plain_text(item));
  return joined(items, "x");
}

void add_members(const Json& object, TextTable& table) {
  for (const auto& member : object.items()) {
    std::string name = member.key();
    std::ranges::replace(name, '_', ' ');
    table.add({name, plain_text(member.value())});
  }
}

}  // namespace halocline
