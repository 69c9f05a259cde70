#include <cmath>

#include <fmt/format.h>

#include <halocline/kernels/checksum.hpp>

#include "farm.hpp"

namespace halocline::drivers::farm {
namespace {

constexpr std::array simulated_workers{2, 4, 8};
constexpr std::array policies{FarmPolicy::fixed, FarmPolicy::dynamic, FarmPolicy::longest_first};

std::string number_text(const Json& value) {
  return value.is_number() ? fmt::format("{:.4g}", value.get<double>()) : "-";
}

/// What is the same in every layout.
Json level_result(const Drift& drift, const Level& level, const drift::Harvest& harvest) {
  Json tasks = Json::array();
  double network_error = 0;
  double polynomial_error = 0;
  Index done = 0;
  Index reached = 0;
  Index epochs = 0;
  for (Index task = 0; task < drift.tasks(); ++task) {
    Json& entry = tasks.emplace_back(Json{{"task", task},
                                          {"sensor", drift.sensors[drift.sensor_of(task)]},
                                          {"calibration", drift.calibration_of(task)},
                                          {"drift", drift.truth(task)}});
    if (!harvest.tasks[task].result) {
      entry["failure"] = harvest.tasks[task].failure;
      continue;
    }
    const drift::Network::State& state = harvest.tasks[task].result->state;
    const double polynomial = extrapolate(drift, task);
    entry.update({{"prediction", state.prediction},
                  {"polynomial", polynomial},
                  {"epochs", state.progress.epochs},
                  {"sse", state.progress.sse}});
    network_error = std::hypot(network_error, state.prediction - drift.truth(task));
    polynomial_error = std::hypot(polynomial_error, polynomial - drift.truth(task));
    ++done;
    reached += state.progress.sse <= level.sse ? 1 : 0;
    epochs += state.progress.epochs;
  }
  const double root = std::sqrt(static_cast<double>(done));
  return {{"sse", level.sse},
          {"reached", reached},
          {"failed", drift.tasks() - done},
          {"epochs", epochs},
          {"rms_error", network_error / root},
          {"polynomial_rms_error", polynomial_error / root},
          {"tasks", tasks}};
}

/// The policies on the tasks' processor times, with a master that only deals, as in the paper.
Json simulate_policies(const std::vector<double>& seconds, const std::vector<double>& estimates, double total) {
  Json rows = Json::array();
  for (const int workers : simulated_workers) {
    Json& row =
        rows.emplace_back(Json{{"workers", workers}, {"bound", std::max(total / workers, std::ranges::max(seconds))}});
    for (const FarmPolicy policy : policies) {
      const FarmOptions options{
          .policy = policy, .costs = estimates.empty() ? seconds : estimates, .master_works = false};
      row[std::string(name_of(policy))] = play_farm(seconds, workers + 1, options).seconds;
    }
  }
  return rows;
}

Json level_timing(const Level& level, const drift::Harvest& harvest, int workers) {
  Json tasks = Json::array();
  std::vector<double> seconds;
  double total = 0;
  for (const TaskReport& report : harvest.tasks) {
    tasks.push_back({{"task", seconds.size()},
                     {"rank", report.rank},
                     {"seconds", report.seconds},
                     {"processor_seconds", report.processor_seconds}});
    if (!harvest.estimates.empty()) tasks.back()["estimate"] = harvest.estimates[seconds.size()];
    total += seconds.emplace_back(report.processor_seconds);
  }
  return {{"sse", level.sse},
          {"seconds", harvest.seconds},
          {"pilot_seconds", harvest.pilot_seconds},
          {"processor_seconds", total},
          {"longest_task_seconds", std::ranges::max(seconds)},
          {"speed_up", total / harvest.seconds},
          {"efficiency", total / harvest.seconds / workers},
          {"simulated_seconds", simulate_policies(seconds, harvest.estimates, total)},
          {"tasks", tasks}};
}

std::string levels_text(const Json& results, const Json& timings, bool estimated) {
  TextTable levels("lrrrrrrrr");
  levels.add(
      {"SSE", "reached", "RMS error", "of polynomial", "all tasks", "longest", "time", "speed-up", "efficiency"});
  TextTable simulated("lrrrr");
  simulated.add({"SSE", "static", "dynamic", "longest-first", "bound"});
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Json& result = results[i];
    const Json& timing = timings[i];
    levels.add({number_text(result["sse"]),
                fmt::format("{} of {}", result["reached"].get<Index>(), result["tasks"].size()),
                number_text(result["rms_error"]), number_text(result["polynomial_rms_error"]),
                format_seconds(timing["processor_seconds"]), format_seconds(timing["longest_task_seconds"]),
                format_seconds(timing["seconds"]), fmt::format("{:.2f}", timing["speed_up"].get<double>()),
                format_percentage(timing["efficiency"])});
    const Json& most = timing["simulated_seconds"].back();
    simulated.add({number_text(result["sse"]), format_seconds(most["static"]), format_seconds(most["dynamic"]),
                   format_seconds(most["longest-first"]), format_seconds(most["bound"])});
  }
  return fmt::format("\n{}\nSimulated on these tasks' times, with {} workers; longest-first goes by {}:\n{}",
                     levels.str(), simulated_workers.back(), estimated ? "the estimates" : "the times themselves",
                     simulated.str());
}

/// The longest tasks, and any that failed.
std::string tasks_text(const Json& result, const Json& timing) {
  constexpr std::size_t shown = 5;
  std::vector<Json> longest(timing["tasks"].begin(), timing["tasks"].end());
  std::ranges::sort(longest, {}, [](const Json& task) { return -task["processor_seconds"].get<double>(); });
  TextTable table("rlrrrrrrr");
  table.add({"task", "sensor", "calibration", "drift", "predicted", "polynomial", "epochs", "rank", "on processor"});
  for (const Json& time : std::span(longest).first(std::min(shown, longest.size()))) {
    const Json& task = result["tasks"][time["task"].get<std::size_t>()];
    if (task.contains("failure")) continue;
    table.add({task["task"].dump(), task["sensor"], task["calibration"].dump(), number_text(task["drift"]),
               number_text(task["prediction"]), number_text(task["polynomial"]), task["epochs"].dump(),
               time["rank"].dump(), format_seconds(time["processor_seconds"])});
  }
  return fmt::format("\nThe longest tasks at SSE {}; --json has all:\n{}", number_text(result["sse"]), table.str());
}

}  // namespace

void describe(const drift::Problem& problem, const std::vector<drift::Harvest>& harvests, int ranks, Outcome& outcome) {
  Json results = Json::array();
  Json timings = Json::array();
  Checksum checksum;
  Index failures = 0;
  for (std::size_t i = 0; i < harvests.size(); ++i) {
    results.push_back(level_result(problem.drift, problem.levels[i], harvests[i]));
    timings.push_back(
        level_timing(problem.levels[i], harvests[i], problem.master_idles ? std::max(ranks - 1, 1) : ranks));
    for (Index task = 0; const TaskOutcome<drift::Network>& one : harvests[i].tasks) {
      if (one.result) {
        checksum.add(one.result->weights);
        checksum.add({&one.result->state.prediction, 1});
      } else if (failures++ == 0) {
        outcome.failure = fmt::format("task {} (sensor {}, calibration {}) failed: {}", task,
                                      problem.drift.sensors[problem.drift.sensor_of(task)],
                                      problem.drift.calibration_of(task), one.failure);
      }
      ++task;
    }
  }
  if (failures > 1) outcome.failure += fmt::format("; so did {} more", failures - 1);
  outcome.checksum = checksum.bits;
  outcome.result = {{"levels", results}};
  outcome.timing = {{"levels", timings}};
  outcome.result_text =
      levels_text(results, timings, !harvests[0].estimates.empty()) + tasks_text(results.back(), timings.back());
}

}  // namespace halocline::drivers::farm
