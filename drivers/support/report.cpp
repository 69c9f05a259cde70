#include "support/report.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace halocline::drivers {
namespace {

std::string scaled(double value, double step, std::initializer_list<std::string_view> units) {
  const auto* unit = units.begin();
  for (; unit + 1 != units.end() && value >= step; ++unit) value /= step;
  return value >= 999.5 ? fmt::format("{:.0f} {}", value, *unit) : fmt::format("{:.3g} {}", value, *unit);
}

std::string plain(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
  if (!value.is_array()) return value.dump();
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(plain(item));
  return fmt::format("{}", fmt::join(items, "x"));
}

}  // namespace

void TextTable::add_members(const Json& object) {
  for (const auto& member : object.items()) {
    std::string name = member.key();
    std::ranges::replace(name, '_', ' ');
    add({name, plain(member.value())});
  }
}

std::string TextTable::str() const {
  std::vector<std::size_t> widths(alignments_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths.at(i) = std::max(widths.at(i), row[i].size());
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      line += (alignments_[i] == 'r' ? padding + row[i] : row[i] + padding) + "  ";
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string format_seconds(double seconds) {
  return seconds == 0 ? "0 s" : scaled(seconds * 1e12, 1000, {"ps", "ns", "us", "ms", "s"});
}

std::string format_bytes(double bytes) { return scaled(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB"}); }

std::string format_bandwidth(double bytes_per_second) {
  return std::isfinite(bytes_per_second) ? scaled(bytes_per_second / 1e6, 1000, {"MB/s", "GB/s", "TB/s"}) : "-";
}

std::string format_error(double predicted, double measured) {
  return fmt::format("{:+.1f} %", 100 * (predicted - measured) / measured);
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

void print_error_line(const std::string& text) {
  const Json valid = Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
  fmt::print(stderr, "{}\n", valid.get<std::string>());
}

std::string bullet_list(std::string_view heading, const std::vector<std::string>& items) {
  return items.empty() ? "" : fmt::format("\n{}\n  - {}\n", heading, fmt::join(items, "\n  - "));
}

}  // namespace halocline::drivers
