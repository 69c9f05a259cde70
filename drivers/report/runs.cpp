#include <cmath>
#include <map>

#include <fmt/format.h>

#include <halocline/base/statistics.hpp>
#include <halocline/base/text.hpp>

#include "report/sections.hpp"
#include "report/text.hpp"

namespace halocline::drivers::report {
namespace {

constexpr double tolerance = 0.2;

/// The workload, with the setting that says most about its size.
std::string job_of(const JsonValue& run, const Texts& size_keys) {
  const std::string workload = run.at("workload").text();
  for (const std::string& key : size_keys) {
    if (const auto value = run.find(key))
      return fmt::format("{}, {} {}", workload, key, plain_text(Json(value->raw())));
  }
  return workload;
}

Figure comparison(const std::vector<Measurement>& measurements) {
  std::map<std::string, std::size_t> kinds;
  for (const Measurement& one : measurements) kinds.try_emplace(one.workload, kinds.size());
  std::map<std::pair<std::size_t, bool>, Series> groups;
  Numbers times;
  for (const Measurement& one : measurements) {
    const std::size_t kind = kinds[one.workload];
    const Series fresh{one.workload, one.emulated ? "rings" : "dots", series_colour(kind), static_cast<int>(kind)};
    groups.try_emplace({kind, one.emulated}, fresh)
        .first->second.add(
            one.seconds, one.predicted->seconds,
            fmt::format("{} in {}: {}", one.job, one.layout, format_error(one.predicted->seconds, one.seconds)));
    times.insert(times.end(), {one.seconds, one.predicted->seconds});
  }
  Series band{"within 20 %", "band", guide};
  Series equal{"", "guide", guide};
  for (const double seconds : {std::ranges::min(times) / 1.3, std::ranges::max(times) * 1.3}) {
    equal.add(seconds, seconds);
    band.add(seconds, NAN);
    band.add_range(seconds * (1 - tolerance), seconds * (1 + tolerance));
  }
  Panel top{{"predicted time", "s", true}, {band, equal}};
  Panel errors{{"error", "%"}};
  for (auto& [key, series] : groups) {
    top.series.push_back(series);
    if (key.second && groups.contains({key.first, false})) top.series.back().name.clear();
    for (std::size_t i = 0; i < series.x.size(); ++i) series.y[i] = series.y[i] / series.x[i] - 1;
    series.name.clear();
    errors.series.push_back(series);
  }
  const bool emulated = std::ranges::any_of(measurements, &Measurement::emulated);
  return {"Predicted against measured", emulated ? "Hollow marks ran on emulated nodes." : "",
          Plot{{"measured time", "s", true}, {top, errors}}};
}

std::string verdict(const std::vector<Measurement>& predicted) {
  Numbers errors;
  for (const Measurement& one : predicted) errors.push_back(std::abs(one.predicted->seconds / one.seconds - 1));
  const auto emulated = std::ranges::count_if(predicted, &Measurement::emulated);
  return fmt::format(
      "Predictions of {}{} are off by {} in the median; {} are within 20 %.", counted(errors.size(), "run"),
      emulated > 0 ? fmt::format(", {} of them on emulated nodes,", emulated) : "", format_percentage(median(errors)),
      std::ranges::count_if(errors, [](double error) { return error <= tolerance; }));
}

}  // namespace

Measurement read_measurement(const JsonValue& run, const Texts& size_keys) {
  Measurement one{.emulated = run.find("emulated").has_value(), .seconds = run.at("seconds").non_negative()};
  one.job = run.find("case") ? run.at("case").text() : job_of(run, size_keys);
  one.workload = run.find("case") ? split_at(one.job, ' ')[0] : run.at("workload").text();
  if (const auto layout = run.find("layout")) {
    one.layout = layout->text();
  } else {
    const auto count = [&](const char* key) { return run.at(key).whole(1, 1 << 30); };
    one.layout = count("ranks") % count("nodes") == 0
                     ? fmt::format("{}x{}x{}", count("nodes"), count("ranks") / count("nodes"), count("threads"))
                     : fmt::format("{} ranks on {} nodes", count("ranks"), count("nodes"));
  }
  if (one.emulated) one.layout += " (emulated)";
  if (run.number_or_nan("predicted_seconds") > 0 && one.seconds > 0) one.predicted = estimate_in(run);
  return one;
}

Section runs_section(const std::vector<Measurement>& measurements, const std::string& source) {
  Section section{.topic = Section::Topic::runs,
                  .title = "Runs",
                  .source = source,
                  .layout = measurements.empty() ? "" : measurements[0].layout};
  Table table{{"job", "layout", "measured", "predicted", "range", "error"}, "llrrlr"};
  std::vector<Measurement> predicted;
  for (std::string previous; const Measurement& one : measurements) {
    table.rows.push_back({std::exchange(previous, one.job) == one.job ? "" : one.job, one.layout,
                          format_seconds(one.seconds), "", "", ""});
    if (!one.predicted) continue;
    table.rows.back()[3] = one.predicted->time_text();
    table.rows.back()[4] = one.predicted->range_text();
    table.rows.back()[5] = format_error(one.predicted->seconds, one.seconds);
    predicted.push_back(one);
  }
  const Measurement& fastest = *std::ranges::min_element(measurements, {}, &Measurement::seconds);
  const std::string time =
      fmt::format("{} took {} in {}", fastest.job, format_seconds(fastest.seconds), fastest.layout);
  if (measurements.size() == 1) {
    section.findings.push_back(
        fmt::format("{}{}.", time, predicted.empty() ? "" : ", where the model said " + table.rows[0][3]));
  } else {
    section.findings.push_back(predicted.empty()
                                   ? fmt::format("The shortest of {} runs: {}.", measurements.size(), time)
                                   : verdict(predicted));
  }
  if (!predicted.empty()) section.figures.push_back(comparison(predicted));
  section.figures.push_back({"Times", "Layouts are nodes x ranks a node x threads.", table});
  return section;
}

}  // namespace halocline::drivers::report
