#include "support/report.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/mpi_models/detail/files.hpp>

namespace halocline::drivers {

std::string as_utf8(const std::string& text) { return Json::parse(to_text(text)).get<std::string>(); }

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void write_json(const std::filesystem::path& path, const Json& json) {
  detail::write_text(path, to_text(json, 1) + '\n');
}

std::string plain_text(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
  if (!value.is_array()) return value.dump();
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(plain_text(item));
  return fmt::format("{}", fmt::join(items, "x"));
}

void add_members(const Json& object, TextTable& table) {
  for (const auto& member : object.items()) {
    std::string name = member.key();
    std::ranges::replace(name, '_', ' ');
    table.add({name, plain_text(member.value())});
  }
}

std::string format_checksum(std::uint64_t bits) { return fmt::format("{:016x}", bits); }

std::string format_percentage(double fraction) { return fmt::format("{:.1f} %", 100 * fraction); }

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_error(double predicted, double measured) {
  const double percent = std::round(1000 * (predicted - measured) / measured) / 10;
  return fmt::format("{:+.1f} %", percent + 0.0);  // the sum turns -0 into 0
}

Json links_json(const Traffic& traffic) {
  Json links = Json::object();
  for (const Mechanism mechanism : all_mechanisms) {
    const auto& [messages, bytes] = traffic[mechanism];
    if (messages > 0) links[std::string(name_of(mechanism))] = {{"messages", messages}, {"bytes", bytes}};
  }
  return links;
}

std::string links_text(const Traffic& traffic) {
  if (traffic == Traffic{}) return "";
  TextTable table("lrr");
  table.add({"link", "messages", "payload"});
  for (const Mechanism mechanism : all_mechanisms) {
    const auto& [messages, bytes] = traffic[mechanism];
    if (messages == 0) continue;
    table.add({std::string(name_of(mechanism)), std::to_string(messages), format_bytes(static_cast<double>(bytes))});
  }
  return '\n' + table.str();
}

Json node_json(const Node& node) {
  Json json{{"host", node.host}, {"ranks", Json::array()}, {"sockets", node.sockets}, {"cores", node.cores}};
  for (const auto& [rank, threads, cores, sockets] : node.ranks) {
    json["ranks"].push_back(rank);
    json["bindings"].push_back({{"rank", rank}, {"threads", threads}, {"sockets", sockets}, {"cores", cores}});
  }
  return json;
}

void print_error_line(const std::string& text) { fmt::print(stderr, "{}\n", as_utf8(text)); }

std::string bullet_list(std::string_view heading, const std::vector<std::string>& items) {
  return items.empty() ? "" : fmt::format("\n{}\n  - {}\n", heading, fmt::join(items, "\n  - "));
}

}  // namespace halocline::drivers
