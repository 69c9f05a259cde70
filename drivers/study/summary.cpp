#include "study/summary.hpp"

#include <cmath>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/statistics.hpp>
#include <halocline/mpi_models/trend.hpp>

#include "study/planner.hpp"

namespace halocline::drivers::study {
namespace {

double cores_of(const Row& row) { return static_cast<double>(row.point.layout.cores()); }

void mark_best(std::span<Row> rows) {
  std::map<std::int64_t, Row*> best;
  const auto merit = [](const Row& row) { return std::pair(row.doubtful(), *row.seconds / row.point.work); };
  for (Row& row : rows) {
    if (!row.seconds) continue;
    Row*& leader = best[row.point.layout.cores()];
    if (leader == nullptr || merit(row) < merit(*leader)) leader = &row;
  }
  for (const auto& [cores, row] : best) row->best = true;
}

/// Continues the best sound rows. Each from the third on is also predicted from those before it, which tests the rule.
void apply_trend(const Study& study, Summary& summary) {
  std::vector<Row*> rows;
  std::vector<Timed> runs;
  for (Row& row : summary.rows) {
    if (!row.best || row.doubtful()) continue;
    rows.push_back(&row);
    runs.push_back({cores_of(row), row.point.work, *row.seconds, relative_noise(row.times)});
  }
  if (rows.size() < 2) {
    if (study.settings.reach_cores.value_or(0) > 0 && summary.pending() == 0)
      summary.problems.emplace_back("nothing is extrapolated: that takes sound runs on two numbers of cores");
    return;
  }
  const auto forecast = [&](std::size_t known, const Point& point) {
    const auto [seconds, low, high] =
        continue_trend(std::span(runs).first(known), static_cast<double>(point.layout.cores()), point.work);
    return Forecast{seconds, low, high};
  };
  const bool weak = study.settings.weak;
  summary.model = {
      .description =
          fmt::format("the trend of the runs, whose last doubling of the cores cost {:.0f} % of the efficiency",
                      100 * std::max(1 - std::exp2(-last_loss(runs)), 0.0)),
      .assumptions = {weak ? "each further doubling costs as much"
                           : "each further doubling costs more, as in real applications on other clusters"}};
  for (Row& row : summary.rows) row.point.forecast.reset();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto [least, most] = std::ranges::minmax(rows[i]->times);
    rows[i]->point.forecast = i < 2 ? Forecast{runs[i].seconds, least, most} : forecast(i, rows[i]->point);
    rows[i]->foreseen = i >= 2;
  }
  const Point& last = rows.back()->point;
  for (const Layout& layout : layouts_beyond(last.layout, study.settings, study.settings.cores_per_node)) {
    if (layout.cores() <= study.points.back().layout.cores()) continue;
    const double growth = weak ? static_cast<double>(layout.cores()) / runs.back().cores : 1;
    Point point{.layout = layout, .size = weak ? "" : last.size, .work = last.work * growth};
    point.forecast = forecast(runs.size(), point);
    summary.model.beyond.push_back(point);
  }
}

void compare(const Row& base, bool weak, Row& row) {
  const double more = cores_of(row) / cores_of(base);
  const double speed_up = *base.seconds / *row.seconds * row.point.work / base.point.work;
  row.speed_up = speed_up;
  row.efficiency = speed_up / more;
  // Gustafson's, or Karp and Flatt's.
  if (more > 1) row.serial_fraction = weak ? (more - speed_up) / (more - 1) : (more / speed_up - 1) / (more - 1);
}

std::vector<std::string> find_problems(const std::vector<Row>& rows) {
  std::vector<std::string> problems;
  std::set<std::string> programs;
  for (const Row& row : rows) {
    std::map<std::string, std::vector<int>> repeats;
    for (const Run& run : row.runs) {
      if (!run.failure.empty()) {
        repeats["failed: " + run.failure].push_back(run.repeat);
        continue;
      }
      if (!run.flags.empty()) repeats[fmt::format("flagged: {}", fmt::join(run.flags, "; "))].push_back(run.repeat);
      if (!run.program.empty()) programs.insert(run.program);
    }
    for (const auto& [what, which] : repeats)
      problems.push_back(fmt::format("{}, run {} {}", to_string(row.point.layout), format_ranges(which), what));
  }
  if (programs.size() > 1)
    problems.push_back(fmt::format("the runs used different programs: {}", fmt::join(programs, "; ")));
  return problems;
}

/// A model that misses the largest run does not continue the measured curve.
void doubt_extrapolation(Summary& summary) {
  const auto last = std::ranges::find_if(summary.rows.rbegin(), summary.rows.rend(), &Row::best);
  if (summary.model.beyond.empty() || last == summary.rows.rend() || !last->point.forecast) return;
  const double predicted = last->point.forecast->seconds;
  const auto cost = [](const Point& point, double seconds) {
    return seconds * static_cast<double>(point.layout.cores()) / point.work;
  };
  const Point& next = *std::ranges::min_element(summary.model.beyond, {}, [](const Point& point) {
    return std::pair(point.layout.cores(), point.forecast ? point.forecast->seconds : HUGE_VAL);
  });
  const bool recovers = next.forecast && cost(next, next.forecast->seconds) < 0.97 * cost(last->point, *last->seconds);
  if (std::abs(predicted / *last->seconds - 1) <= 0.2 && !recovers) return;
  summary.doubt = fmt::format("the model is off by {} in {}, so its extrapolation is no better than that",
                              format_error(predicted, *last->seconds), to_string(last->point.layout));
}

Json row_json(const Row& row) {
  const auto& [layout, arguments, size, work, forecast, timings] = row.point;
  Json json{{"layout", to_string(layout)},
            {"nodes", layout.nodes},
            {"ranks_per_node", layout.ranks_per_node},
            {"threads", layout.threads},
            {"cores", layout.cores()},
            {"size", size},
            {"work", work},
            {"status", row.status()},
            {"extrapolated", row.extrapolated},
            {"best", row.best},
            {"failed", row.failed()},
            {"flagged", row.flagged()},
            {"pending", row.pending},
            {"all_seconds", row.times},
            {"seconds", or_null(row.seconds)},
            {"spread", row.times.size() > 1 ? Json(relative_noise(row.times)) : Json()},
            {"speed_up", or_null(row.speed_up)},
            {"efficiency", or_null(row.efficiency)},
            {"serial_fraction", or_null(row.serial_fraction)}};
  if (row.seconds) json.update({{"node_hours", row.node_hours()}, {"core_hours", row.core_hours()}});
  if (!row.emulated().empty()) json["emulated"] = row.emulated();
  if (!forecast) return json;
  json.update(
      {{"predicted_seconds", forecast->seconds}, {"range_seconds", {forecast->low_seconds, forecast->high_seconds}}});
  if (!forecast->limit.empty()) json["limit"] = forecast->limit;
  if (!row.times.empty()) json["error"] = forecast->seconds / *row.seconds - 1;
  return json;
}

}  // namespace

std::vector<double> times_that_count(const std::vector<Run>& runs) {
  std::vector<double> sound;
  std::vector<double> flagged;
  for (const Run& run : runs) {
    if (run.failure.empty()) (run.flags.empty() ? sound : flagged).push_back(run.seconds);
  }
  return sound.empty() ? flagged : sound;
}

int Row::failed() const {
  return static_cast<int>(std::ranges::count_if(runs, [](const Run& run) { return !run.failure.empty(); }));
}

int Row::flagged() const {
  return static_cast<int>(
      std::ranges::count_if(runs, [](const Run& run) { return run.failure.empty() && !run.flags.empty(); }));
}

std::string Row::emulated() const {
  const auto found = std::ranges::find_if(runs, [](const Run& run) { return !run.emulated.empty(); });
  return found == runs.end() ? "" : found->emulated;
}

std::string_view Row::status() const {
  if (extrapolated) return "extrapolated";
  if (seconds) return doubtful() ? "flagged" : "measured";
  return runs.empty() ? "pending" : "failed";
}

int Summary::failed() const {
  int count = 0;
  for (const Row& row : rows) count += row.failed();
  return count;
}

int Summary::pending() const {
  int count = 0;
  for (const Row& row : rows) count += row.pending;
  return count;
}

Summary summarize(const Study& study, const Runs& runs) {
  Summary summary{.model = study.model};
  std::vector<Row>& rows = summary.rows;
  for (const Point& point : study.points) {
    const std::vector<Run>& own = runs[rows.size()];
    Row& row = rows.emplace_back(Row{.point = point, .runs = own, .times = times_that_count(own)});
    const auto asked = [&](const Run& run) { return run.repeat <= study.settings.repeats; };
    if (!study.settings.imports())
      row.pending = static_cast<int>(study.settings.repeats - std::ranges::count_if(own, asked));
    if (!row.times.empty()) row.seconds = median(row.times);
  }
  mark_best(rows);
  summary.problems = find_problems(rows);
  if (study.settings.machine_path.empty()) apply_trend(study, summary);
  doubt_extrapolation(summary);

  const auto base =
      std::ranges::min_element(rows, {}, [](const Row& row) { return std::pair(!row.best, row.doubtful()); });
  if (!base->best) return summary;
  const Row baseline = *base;  // NOLINT(performance-unnecessary-copy-initialization): the rows grow below
  summary.baseline = baseline.point.layout;
  for (const Point& point : summary.model.beyond) {
    if (point.forecast && point.forecast->seconds > 0)
      rows.push_back({.point = point, .extrapolated = true, .seconds = point.forecast->seconds});
  }
  mark_best(std::span(rows).subspan(study.points.size()));
  for (Row& row : rows) {
    if (row.seconds) compare(baseline, study.settings.weak, row);
  }
  return summary;
}

Json summary_json(const Study& study, const Summary& summary) {
  Json rows = Json::array();
  for (const Row& row : summary.rows) rows.push_back(row_json(row));
  const Arguments words = study.program.empty() ? arguments_for(study.workload_options) : study.program;
  Json json{
      {"format", summary_format},
      {"name", study.name()},
      {"command", (study.runs_workload() ? Invocation{{study.workload}}.with(words) : Invocation{study.program}).str()},
      {"scaling", study.settings.weak ? "weak" : "strong"},
      {"growth", study.growth},
      {"imported", study.settings.imports()},
      {"baseline", summary.baseline ? Json(to_string(*summary.baseline)) : Json()},
      {"model", summary.model.description},
      {"assumptions", summary.model.assumptions},
      {"failed", summary.failed()},
      {"pending", summary.pending()},
      {"problems", summary.problems},
      {"layouts", rows}};
  if (!summary.doubt.empty()) json["doubt"] = summary.doubt;
  if (summary.model.fitted_work_seconds) json["fitted_work_seconds"] = *summary.model.fitted_work_seconds;
  return json;
}

}  // namespace halocline::drivers::study
