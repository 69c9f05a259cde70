#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include <halocline/mpi_models/bindings.hpp>
#include <halocline/mpi_models/detail/quantities.hpp>
#include <halocline/mpi_models/detail/text_table.hpp>
#include <halocline/mpi_models/mechanism.hpp>

namespace halocline::drivers {

using Json = nlohmann::ordered_json;

/// What a command has to say, for programs and for people.
struct Report {
  Json json;
  std::string text;
  std::string failure;  ///< If not empty, the command fails with this once the report is out.
};

using detail::format_bandwidth;
using detail::format_bytes;
using detail::format_seconds;
using detail::TextTable;

/// Bytes that are not UTF-8 are replaced, here and below.
std::string as_utf8(const std::string& text);
/// On one line, unless it is indented.
std::string to_text(const Json& json, int indent = -1);
void write_json(const std::filesystem::path& path, const Json& json);

/// A value as people write it.
std::string plain_text(const Json& value);
/// A row of name and value for each member of a JSON object.
void add_members(const Json& object, TextTable& table);

/// As in "1 rank" and "2 ranks".
std::string counted(std::size_t count, std::string_view noun);

std::string format_checksum(std::uint64_t bits);
std::string format_percentage(double fraction);
/// How far `predicted` is from `measured`, as a signed percentage.
std::string format_error(double predicted, double measured);

/// The mechanisms that carried anything.
Json links_json(const Traffic& traffic);
std::string links_text(const Traffic& traffic);

/// Its host, hardware, ranks and their bindings.
Json node_json(const Node& node);

void print_error_line(const std::string& text);

/// A heading and a line for each item; nothing if there are none.
std::string bullet_list(std::string_view heading, const std::vector<std::string>& items);

}  // namespace halocline::drivers
