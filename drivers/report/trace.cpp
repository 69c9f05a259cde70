#include <cmath>
#include <map>

#include <fmt/format.h>

#include "report/account_text.hpp"
#include "report/sections.hpp"

namespace halocline::drivers::report {
namespace {

Figure traffic_figure(const trace::Recording& recording) {
  constexpr int most_cells = 128;  // along an axis
  const int step = (recording.ranks() + most_cells - 1) / most_cells;
  const auto cells = static_cast<std::size_t>((recording.ranks() + step - 1) / step);
  std::map<std::size_t, Traffic> by_cell;
  for (const trace::Message& message : recording.messages) {
    by_cell[message.from.rank / step * cells + message.to.rank / step][message.mechanism] +=
        {1, static_cast<std::uint64_t>(message.bytes)};
  }
  Raster raster{.x = {"receiving rank", "count"},
                .y = {"sending rank", "count"},
                .value = {"payload", "B", true},
                .columns = cells,
                .values = Numbers(cells * cells, NAN),
                .x_step = static_cast<double>(step),
                .y_step = static_cast<double>(step),
                .part_of = std::vector<int>(cells * cells),
                .notes = Texts(cells * cells)};
  for (const Mechanism mechanism : all_mechanisms)
    raster.parts.push_back({std::string(name_of(mechanism)), colour_of(name_of(mechanism))});
  for (const auto& [cell, traffic] : by_cell) {
    const auto weight = [&all = traffic](Mechanism one) { return std::pair(all[one].bytes, all[one].messages); };
    raster.part_of[cell] = static_cast<int>(std::ranges::max(all_mechanisms, {}, weight));
    raster.values[cell] = 0;
    for (const Mechanism mechanism : all_mechanisms) {
      const auto [messages, bytes] = traffic[mechanism];
      if (messages == 0) continue;
      raster.values[cell] += static_cast<double>(bytes);
      raster.notes[cell] += fmt::format("{}: {}, {}\n", name_of(mechanism), counted(messages, "message"),
                                        format_bytes(static_cast<double>(bytes)));
    }
  }
  return {"Traffic between ranks",
          fmt::format("A cell has the colour of the mechanism that carried most.{}{}",
                      step > 1 ? fmt::format(" It sums {} ranks each way.", step) : "",
                      recording.meetings.empty()
                          ? ""
                          : fmt::format(" The {} collectives are not counted.", recording.meetings.size())),
          raster};
}

}  // namespace

Section analysis_section(const JsonValue& analysis, const std::string& source) {
  const double efficiency = analysis.at("efficiency").number();
  Bars bars{{"share of the ranks' time", "%"},
            {{"", colour_of("compute")}},
            {{"work", {efficiency}, format_percentage(efficiency)}}};
  std::string largest;
  for (const JsonValue& loss : analysis.at("losses").items()) {
    const std::string cause = loss.at("cause").text();
    const double share = std::max(loss.at("share").number(), 0.0);
    const std::string culprit = share < 5e-4 ? "" : trace::culprit_text(Json(loss.raw()));
    if (bars.bars.size() == 1 && share >= 0.01) {
      largest = fmt::format("the largest loss, {}, is {}{}{}", format_percentage(share), trace::cause_text(cause),
                            culprit.empty() ? "" : ", most of all on ", culprit);
    }
    bars.parts.push_back({"", colour_of(cause == "imbalance" || cause == "serial" ? "waiting" : cause)});
    Numbers values(bars.parts.size());
    values.back() = share;
    bars.bars.push_back({trace::cause_text(cause), values, format_percentage(share)});
  }
  const std::string program = analysis.at("program").text();
  const std::string emulated = analysis.text_or("emulated");
  Section section{Section::Topic::trace, fmt::format("Trace of {:.60}", program), source};
  section.findings.push_back(fmt::format("In {:.60}, {}{} worked for {} of {}; {}.", program,
                                         counted(analysis.at("ranks").whole(1, 1 << 30), "rank"),
                                         emulated.empty() ? "" : " on emulated nodes", format_percentage(efficiency),
                                         format_seconds(analysis.at("wall_seconds").number()),
                                         largest.empty() ? "no one cause loses as much as 1 %" : largest));
  section.figures.push_back({"Where the time went", "Each loss is what a replay without it saves.", bars});
  if (!emulated.empty()) section.cautions.push_back("Emulated: " + emulated);
  return section;
}

Section trace_section(const std::string& folder, std::size_t budget_bytes) {
  const trace::Recording recording = trace::read_recording(folder);
  const JsonFile analysis(to_text(trace::account_report(recording).json), folder);
  Section section = analysis_section(JsonValue(analysis), folder);
  section.figures.insert(section.figures.begin(), timeline_figure(recording, budget_bytes));
  if (!recording.messages.empty()) section.figures.push_back(traffic_figure(recording));
  for (const std::string& gap : recording.gaps()) section.cautions.push_back("The trace has " + gap);
  return section;
}

}  // namespace halocline::drivers::report
