#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include <halocline/base/text_table.hpp>

namespace halocline {

using Json = nlohmann::ordered_json;

inline Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

/// On one line, unless it is indented. Bytes that are not UTF-8 are replaced.
std::string to_text(const Json& json, int indent = -1);
void write_json(const std::filesystem::path& path, const Json& json);

/// A value as people write it.
std::string plain_text(const Json& value);
/// A row of name and value for each member of a JSON object.
void add_members(const Json& object, TextTable& table);

}  // namespace halocline
