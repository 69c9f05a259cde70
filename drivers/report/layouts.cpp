// Advice, and single predictions.

#include <cmath>

#include <fmt/format.h>

#include "report/estimate_text.hpp"
#include "report/sections.hpp"
#include "report/text.hpp"

namespace halocline::drivers::report {
namespace {

constexpr std::size_t most_bars = 24;

Bars split_bars() {
  Bars bars{{"simulated time of the slowest rank", "s"}, {{"compute", colour_of("compute")}}};
  for (const Mechanism mechanism : all_mechanisms)
    bars.parts.push_back({std::string(name_of(mechanism)), colour_of(name_of(mechanism))});
  bars.parts.push_back({"waiting", colour_of("waiting")});
  return bars;
}

/// A program that the user described goes by its own name.
std::string program_in(const JsonValue& result, const JsonValue& settings) {
  return settings.find("name").value_or(result.at("workload")).text();
}

std::string time_with_range(const JsonValue& job) {
  const Estimate estimate = estimate_in(job);
  return estimate.time_text() + (estimate.range_text().empty() ? "" : fmt::format(" ({})", estimate.range_text()));
}

void add_split(const JsonValue& job, const std::string& label, const std::string& remark, Bars& bars) {
  Bars::Bar& bar = bars.bars.emplace_back(label, Numbers{}, time_with_range(job) + remark);
  for (const Part& part : bars.parts) {
    const auto seconds = job.at("split").find(part.name);
    bar.values.push_back(seconds ? std::max(seconds->number(), 0.0) : 0);
  }
}

std::string layout_of(const JsonValue& job) {
  const auto count = [&](const char* key) { return job.at(key).whole(1, 1 << 30); };
  return fmt::format("{}x{}x{}", count("nodes"),
                     job.find("ranks") ? count("ranks") / count("nodes") : count("ranks_per_node"), count("threads"));
}

/// Results of earlier releases do not name it.
std::string of_machine(const JsonValue& json, std::string_view lead) {
  const std::string name = json.text_or("machine");
  return name.empty() ? "" : fmt::format(" {} {}", lead, name);
}

Texts cautions_of(const JsonValue& json) {
  Texts cautions;
  for (const auto& [key, lead] : {std::pair("emulated_links", "Emulated: "), {"assumptions", "Assumed: "}}) {
    for (const std::string& text : json.find(key) ? json.at(key).texts() : Texts{}) cautions.push_back(lead + text);
  }
  return cautions;
}

Figure more_cores(const JsonValue& scaling) {
  Series ideal{"ideal", "guide", guide};
  Series band{"", "band", series_colour(1)};
  Series line{"", "dashes", series_colour(1)};
  Series dots{"simulated", "rings", series_colour(1)};
  for (const JsonValue& step : scaling.items()) {
    const double cores = step.at("cores").positive();
    const auto [seconds, low_seconds, high_seconds] = estimate_in(step);
    band.add(cores, NAN);
    band.add_range(low_seconds, high_seconds);
    dots.add(cores, seconds, fmt::format("{}, limited by {}", layout_of(step), step.at("limit").text()));
    line.add(cores, seconds);
    ideal.add(cores, dots.y[0] * dots.x[0] / cores);
  }
  return {"More cores", "The best layout found for each number, with its range.",
          Plot{{"cores", "count", true}, {{{"time", "s", true}, {band, ideal, line, dots}}}}};
}

}  // namespace

Estimate estimate_in(const JsonValue& job) {
  const double seconds = job.at("predicted_seconds").non_negative();
  const Numbers range = job.find("range_seconds") ? job.at("range_seconds").numbers(2) : Numbers{seconds, seconds};
  return {seconds, range[0], range[1]};
}

Section advice_section(const JsonValue& advice, const std::string& source) {
  const auto cores = advice.at("cores").whole(1, 1 << 30);
  const std::vector<JsonValue> layouts = advice.at("layouts").items();
  const std::string workload = program_in(advice, layouts[0].find("settings").value_or(advice));
  const auto is_tied = [](const JsonValue& layout) { return layout.at("tied").flag(); };
  const auto tied = std::ranges::count_if(layouts, is_tied);
  Bars bars = split_bars();
  for (const JsonValue& layout : std::span(layouts).first(std::min(layouts.size(), most_bars)))
    add_split(layout, layout_of(layout), tied > 1 && is_tied(layout) ? ", tied" : "", bars);

  Section section{Section::Topic::advice,
                  fmt::format("Layouts for {} on {} cores{}", workload, cores, of_machine(advice, "of")), source};
  section.layout = layout_of(layouts[0]);
  section.findings.push_back(fmt::format("For {} on {} cores{}, the simulation puts {} first of {}, at {}{}.", workload,
                                         cores, of_machine(advice, "of"), layout_of(layouts[0]),
                                         counted(layouts.size(), "layout"), time_with_range(layouts[0]),
                                         tied > 1 ? fmt::format("; it is tied with {} more", tied - 1) : ""));
  if (const double paying = advice.number_or_nan("stops_paying_after_cores"); paying > 0)
    section.findings.push_back(fmt::format("More cores stop paying after {:.0f}.", paying));
  section.figures.push_back(
      {"Layouts, ranked",
       fmt::format(
           "Nodes x ranks a node x threads.{}",
           layouts.size() > most_bars ? fmt::format(" {} slower ones are left out.", layouts.size() - most_bars) : ""),
       bars});
  if (const auto scaling = advice.find("scaling"); scaling && scaling->any_items().size() > 1)
    section.figures.push_back(more_cores(*scaling));
  section.cautions = cautions_of(advice);
  return section;
}

Section prediction_section(const JsonValue& prediction, const std::string& source) {
  const std::string workload = program_in(prediction, prediction);
  const std::string layout = layout_of(prediction);
  Bars bars = split_bars();
  add_split(prediction, layout, "", bars);
  return {Section::Topic::advice,
          fmt::format("Prediction for {} in {}{}", workload, layout, of_machine(prediction, "on")),
          source,
          {fmt::format("By simulation, {} takes {} in {}{}, limited by {}.", workload, bars.bars[0].remark, layout,
                       of_machine(prediction, "on"),
                       prediction.find("limit") ? prediction.at("limit").text() : "its largest part")},
          {{"Where the time goes", "", bars}},
          cautions_of(prediction),
          layout};
}

}  // namespace halocline::drivers::report
