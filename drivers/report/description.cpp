#include <fmt/format.h>

#include "report/description_text.hpp"
#include "report/sections.hpp"
#include "report/text.hpp"

namespace halocline::drivers::report {

Table recordings_table(const JsonValue& description) {
  Table table{{"recording", "ranks", "grid", "steps", "clock"}, "lrrrl"};
  for (const JsonValue& one : description.at("recordings").items()) {
    const double steps = one.at("steps").number();
    table.rows.push_back({one.at("trace").text(), fmt::format("{}", one.at("ranks").number()), one.at("grid").text(),
                          steps > 0 ? fmt::format("{}", steps) : "no loop", one.at("clock").text()});
  }
  return table;
}

Table self_check_table(const JsonValue& check) {
  Table table{{fmt::format("on {} ranks", check.at("ranks").number()), "recorded", "from the others", "error"}, "lrrr"};
  const auto add = [&](const char* key, const char* label, const auto& format) {
    const double recorded = check.at(key).at("recorded").number();
    const double predicted = check.at(key).at("predicted").number();
    table.rows.push_back(
        {label, format(recorded), format(predicted), recorded > 0 ? format_error(predicted, recorded) : ""});
  };
  const auto count = [](double value) { return fmt::format("{:.0f}", value); };
  add("messages", "messages", count);
  add("bytes", "their bytes", [](double value) { return format_bytes(value); });
  add("collectives", "collectives of a rank", count);
  add("computation_seconds", "computation", [](double value) { return format_seconds(value); });
  add("seconds", "time on typical links", [](double value) { return format_seconds(value); });
  return table;
}

Texts doubts_of(const JsonValue& description) {
  Texts doubts = description.at("doubts").texts();
  if (const auto next = description.find("record_next"))
    doubts.push_back(fmt::format("a recording of {} ranks would settle more", next->number()));
  return doubts;
}

Section description_section(const JsonValue& description, const std::string& source) {
  Section section{.topic = Section::Topic::advice, .title = "A program, described from recordings", .source = source};
  section.figures.push_back({"The recordings", description.at("program").text(), recordings_table(description)});
  std::string finding =
      fmt::format("The description of {} has {}", counted(description.at("recordings").items().size(), "recording"),
                  counted(description.at("phases").whole(0, 1 << 30), "phase"));
  if (const auto check = description.find("self_check")) {
    const JsonValue seconds = check->at("seconds");
    finding += fmt::format("; from the smaller ones, the time on {} ranks is off by {}", check->at("ranks").number(),
                           format_error(seconds.at("predicted").number(), seconds.at("recorded").number()));
    section.figures.push_back(
        {"The self-check", "The largest recording, predicted without it.", self_check_table(*check)});
  }
  section.findings.push_back(finding + '.');
  section.cautions = doubts_of(description);
  return section;
}

}  // namespace halocline::drivers::report
