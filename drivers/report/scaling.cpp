#include <cmath>

#include <fmt/format.h>

#include "report/estimate_text.hpp"
#include "report/sections.hpp"
#include "report/text.hpp"

namespace halocline::drivers::report {
namespace {

constexpr double good_efficiency = 0.7;

/// One of a summary's layouts. What it lacks is NaN.
struct Step {
  std::string layout, status, size;
  bool best = false;
  bool emulated = false;
  double nodes = 0, cores = 0, work = 0;
  double seconds = 0, spread = 0, speed_up = 0, efficiency = 0, serial_fraction = 0, node_hours = 0, predicted = 0;
  Numbers times, range;

  explicit Step(const JsonValue& json)
      : layout(json.at("layout").text()),
        status(json.at("status").text()),
        size(json.text_or("size")),
        best(json.at("best").flag()),
        emulated(json.find("emulated")),
        nodes(json.at("nodes").positive()),
        cores(json.at("cores").positive()),
        work(json.at("work").positive()),
        seconds(json.number_or_nan("seconds")),
        spread(json.number_or_nan("spread")),
        speed_up(json.number_or_nan("speed_up")),
        efficiency(json.number_or_nan("efficiency")),
        serial_fraction(json.number_or_nan("serial_fraction")),
        node_hours(json.number_or_nan("node_hours")),
        predicted(json.number_or_nan("predicted_seconds")),
        times(json.at("all_seconds").numbers()),
        range(std::isnan(predicted) ? Numbers{} : json.at("range_seconds").numbers(2)) {}

  [[nodiscard]] bool extrapolated() const { return status == "extrapolated"; }
  [[nodiscard]] Estimate estimate() const {
    return range.empty() ? Estimate{} : Estimate{predicted, range[0], range[1]};
  }
  [[nodiscard]] std::string basis() const { return status + (emulated ? ", emulated" : ""); }
  [[nodiscard]] std::string name() const { return layout + (emulated ? ", emulated" : ""); }
};

using Steps = std::vector<Step>;

/// `view` turns a step's time into what the chart shows.
template <class View>
Plot curve(const Steps& steps, const Step& base, Axis y, const View& view) {
  Series ideal{"ideal", "guide", guide};
  Series band{"", "band", series_colour(1)};
  Series model{"model", "dashes", series_colour(1)};
  Series beyond{"extrapolated", "rings", series_colour(1)};
  Series joined{"", "line", series_colour(0)};
  Series real{"measured", "dots", series_colour(0)};
  Series emulated{"on emulated nodes", "dots", series_colour(3), 1};
  Series flagged{"flagged", "rings", series_colour(2), 2};
  for (const Step& step : steps) {
    if (step.best) ideal.add(step.cores, view(step, base.seconds * step.work / base.work * base.cores / step.cores));
    if (step.best && !std::isnan(step.predicted)) {
      model.add(step.cores, view(step, step.predicted), step.name());
      band.add(step.cores, NAN);
      band.add_range(view(step, step.range[0]), view(step, step.range[1]));
    }
    if (step.extrapolated() && step.best) beyond.add(step.cores, view(step, step.seconds), step.name());
    if (step.times.empty()) continue;
    if (step.best) joined.add(step.cores, view(step, step.seconds), step.name());
    Series& dots = step.status == "flagged" ? flagged : step.emulated ? emulated : real;
    dots.add(step.cores, view(step, step.seconds), fmt::format("{}, median of {}", step.name(), step.times.size()));
    dots.add_range(view(step, std::ranges::min(step.times)), view(step, std::ranges::max(step.times)));
  }
  return {{"cores", "count", true}, {{std::move(y), {band, ideal, model, beyond, joined, real, emulated, flagged}}}};
}

std::vector<Figure> curves(const Steps& steps, const Step& base, bool weak) {
  const auto time = [](const Step&, double seconds) { return seconds; };
  const auto speed_up = [&](const Step& step, double seconds) {
    return base.seconds / seconds * step.work / base.work;
  };
  const auto efficiency = [&](const Step& step, double seconds) {
    return speed_up(step, seconds) * base.cores / step.cores;
  };
  return {
      {"Time", "Bars span the repeats. The line joins the fastest layout of each number of cores.",
       curve(steps, base, {"time", "s", !weak, weak}, time)},
      {weak ? "Scaled speed-up" : "Speed-up",
       fmt::format("{} against {}.", weak ? "Work a second," : "The same work,", base.layout),
       curve(steps, base, {"speed-up (times)", "count", true}, speed_up)},
      {"Efficiency", "The speed-up for each core.", curve(steps, base, {"efficiency", "%", false, true}, efficiency)}};
}

std::string shown(double value, std::string (*format)(double)) { return std::isnan(value) ? "" : format(value); }
std::string three_digits(double value) { return fmt::format(fmt::runtime(value < 1000 ? "{:.3g}" : "{:.0f}"), value); }

Figure proposal(const Steps& steps) {
  Table table{{"nodes", "cores", "layout", "time", "range", "efficiency", "node-hours", "basis"}, "rrlrlrrl"};
  for (const Step& step : steps) {
    if (!step.best && step.status != "failed") continue;
    Texts row{fmt::format("{:.0f}", step.nodes),
              fmt::format("{:.0f}", step.cores),
              step.layout,
              shown(step.seconds, format_seconds),
              "",
              shown(step.efficiency, format_percentage),
              shown(step.node_hours, three_digits),
              step.basis()};
    if (step.extrapolated()) {
      table.marked.push_back(table.rows.size());
      const Estimate estimate = step.estimate();
      std::ranges::copy(Texts{estimate.time_text(), estimate.range_text(), estimate.percentage(step.efficiency),
                              three_digits(estimate.rounded(step.node_hours))},
                        row.begin() + 3);
    }
    table.rows.push_back(row);
  }
  return {"For an allocation proposal",
          "The fastest layout of each number of cores, and those that failed. Node-hours are those of one run, and a "
          "range is meant to hold the real time 8 times in 10.",
          table};
}

Figure all_layouts(const Steps& steps) {
  Table table{{"layout", "size", "runs", "median", "spread", "speed-up", "efficiency", "serial fraction", "predicted",
               "range", "error", "status"},
              "lrrrrrrrrlrl"};
  for (const Step& step : steps) {
    if (step.extrapolated()) continue;
    table.rows.push_back(
        {step.layout, step.size, std::to_string(step.times.size()), shown(step.seconds, format_seconds),
         shown(step.spread, format_percentage), shown(step.speed_up, three_digits),
         shown(step.efficiency, format_percentage), shown(step.serial_fraction, format_percentage),
         step.range.empty() ? "" : step.estimate().time_text(), step.estimate().range_text(),
         std::isnan(step.predicted + step.seconds) ? "" : format_error(step.predicted, step.seconds), step.basis()});
  }
  return {"All layouts", "Nodes x ranks a node x threads.", table};
}

std::string outcome(const Steps& steps, const Step& base, const std::string& name, bool weak) {
  const Step* last = &base;
  for (const Step& step : steps) last = step.best && !step.extrapolated() ? &step : last;
  if (last == &base) return fmt::format("{} takes {} in {}.", name, format_seconds(base.seconds), base.name());
  const std::string where =
      fmt::format("{:.0f} cores ({}{})", last->cores, last->name(), last->status == "flagged" ? ", flagged" : "");
  const double percent = 100 * last->efficiency;
  if (weak) {
    return fmt::format("With {} times the work on {}, {} takes {} against {} on {:.0f}: an efficiency of {:.0f} %.",
                       three_digits(last->work / base.work), where, name, format_seconds(last->seconds),
                       format_seconds(base.seconds), base.cores, percent);
  }
  return fmt::format("{} runs {:.2f} times as fast on {} as on {:.0f}: an efficiency of {:.0f} %.", name,
                     last->speed_up, where, base.cores, percent);
}

Texts outlook(const Steps& steps, const Step& base) {
  const auto poor = std::ranges::find_if(steps, [&](const Step& step) {
    return step.best && step.cores > base.cores && step.efficiency < good_efficiency;
  });
  if (poor == steps.end() && !steps.back().extrapolated()) return {};
  if (poor == steps.end())
    return {fmt::format("By the model, efficiency stays above {:.0f} % up to {:.0f} cores.", 100 * good_efficiency,
                        steps.back().cores)};
  return {fmt::format("{} falls below {:.0f} % at {:.0f} cores.",
                      poor->extrapolated() ? "By the model, efficiency" : "Efficiency", 100 * good_efficiency,
                      poor->cores)};
}

}  // namespace

Section scaling_section(const JsonValue& summary, const std::string& source) {
  const bool weak = summary.at("scaling").text() == "weak";
  const std::string name = summary.at("name").text();
  const std::string command = summary.text_or("command");
  Section section{Section::Topic::study, fmt::format("{} scaling of {}", weak ? "Weak" : "Strong", name),
                  command.empty() ? source : fmt::format("{}: {}", source, command)};
  Steps steps;
  for (const JsonValue& row : summary.at("layouts").items()) steps.emplace_back(row);
  for (const Step& step : steps) {
    if (section.layout.empty() || (step.best && !step.extrapolated())) section.layout = step.layout;
  }
  const auto base = std::ranges::find(steps, summary.text_or("baseline"), &Step::layout);
  if (base == steps.end()) {
    section.findings.push_back(fmt::format("No run of {} has a time.", name));
  } else {
    section.findings = outlook(steps, *base);
    section.findings.insert(section.findings.begin(), outcome(steps, *base, name, weak));
    section.figures = curves(steps, *base, weak);
    section.figures.push_back(proposal(steps));
  }
  section.figures.push_back(all_layouts(steps));

  if (const auto failed = summary.at("failed").whole(0, 1 << 30); failed > 0)
    section.findings[0] += fmt::format(" {} of its runs failed.", failed);
  if (const auto pending = summary.at("pending").whole(0, 1 << 30); pending > 0)
    section.findings[0] += fmt::format(" {} of its runs are still to do.", pending);
  if (const std::string growth = summary.text_or("growth"); !growth.empty())
    section.findings.push_back(fmt::format("From layout to layout, {}.", growth));
  if (const std::string model = summary.text_or("model"); !model.empty())
    section.findings.push_back(fmt::format("The model is {}.", model));
  if (const std::string doubt = summary.text_or("doubt"); !doubt.empty())
    section.findings.push_back(fmt::format("Take care: {}.", doubt));
  section.cautions = summary.at("problems").texts();
  for (const std::string& assumption : summary.at("assumptions").texts())
    section.cautions.push_back("Assumed: " + assumption);
  return section;
}

}  // namespace halocline::drivers::report
