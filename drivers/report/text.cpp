#include "report/text.hpp"

#include <fmt/format.h>

#include <halocline/base/tables/text_file.hpp>

namespace halocline::drivers {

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

}  // namespace halocline::drivers
