#include <algorithm>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/logs/benchmarks.hpp>

#include "detail/benchmark_runs.hpp"

namespace halocline::logs {
namespace {

bool is_for_two(const BenchmarkRun& run) {
  const bool in_osu = run.title.starts_with("OSU");
  return run.operation == "pingpong" || run.operation == "pingping" ||
         (in_osu && run.operation.ends_with("band") && run.pairs == 0);
}

/// The ranks that were started for it, if the log says.
std::int64_t launched_for(const BenchmarkRun& run) {
  return (run.pairs > 0 ? 2 * run.pairs : run.processes) + run.waiting;
}

/// Where the run's ranks were, or else why that is not known.
struct Whereabouts {
  int nodes = 0;
  int ranks_per_node = 0;
  std::string doubt{};
};

Whereabouts whereabouts_of(const BenchmarkRun& run, int nodes, int ranks_per_node) {
  const std::int64_t all = std::int64_t{nodes} * ranks_per_node;
  const std::int64_t launched = launched_for(run);
  if (is_for_two(run)) {
    // IMB takes the job's first two ranks. A job of just two may have had them anywhere.
    if (launched != all && all != 2 && nodes > 1) return {.doubt = ", whose two ranks may have been anywhere"};
    return ranks_per_node == 1 ? Whereabouts{2, 1} : Whereabouts{1, 2};
  }
  if (launched != 0 && launched != all) return {.doubt = fmt::format(" in a job of {} ranks", launched)};
  const std::int64_t busy = launched == 0 ? all : launched - run.waiting;
  if (busy <= ranks_per_node) return {1, static_cast<int>(busy)};
  if (run.partner > 0 && run.partner < ranks_per_node) return {1, ranks_per_node};
  if (busy % ranks_per_node != 0) return {.doubt = fmt::format(" on {} ranks, which fill no whole nodes", busy)};
  return {static_cast<int>(busy / ranks_per_node), ranks_per_node};
}

void check_layout(const std::vector<BenchmarkRun>& runs, const std::string& file_name, int nodes, int ranks_per_node) {
  const std::int64_t all = std::int64_t{nodes} * ranks_per_node;
  const BenchmarkRun* largest = nullptr;
  for (const BenchmarkRun& run : runs) {
    if (launched_for(run) == all) return;
    if (launched_for(run) > (largest != nullptr ? launched_for(*largest) : is_for_two(run) ? 2 : 0)) largest = &run;
  }
  if (largest == nullptr) return;
  reject("{}:{}: '{}' had {} ranks, and {}x{} has {}; the layout is NODESxRANKS, with RANKS on each node", file_name,
         largest->line, largest->title, launched_for(*largest), nodes, ranks_per_node, all);
}

}  // namespace

SuiteLog read_suite_log(std::string_view text, const std::string& file_name, int nodes, int ranks_per_node) {
  refuse_if(std::int64_t{nodes} * ranks_per_node < 2, "{}: a benchmark takes at least two ranks", file_name);
  auto [runs, passed, warnings] = read_benchmark_runs(text, file_name);
  check_layout(runs, file_name, nodes, ranks_per_node);
  SuiteLog log{.warnings = std::move(warnings)};
  std::map<std::string, int> taken;
  for (BenchmarkRun& run : runs) {
    const Whereabouts where = whereabouts_of(run, nodes, ranks_per_node);
    if (!where.doubt.empty() || where.nodes * where.ranks_per_node < 2) {
      ++passed[run.title + where.doubt];
      continue;
    }
    ++taken[fmt::format("{} on {}x{}", run.title, where.nodes, where.ranks_per_node)];
    if (run.operation == "pingpong") {
      std::ranges::copy(run.samples,
                        std::back_inserter(log.ping_pongs[where.nodes > 1 ? Mechanism::network : Mechanism::shared]));
      continue;
    }
    if (run.operation.ends_with("band")) {  // their rates are those of all pairs, from half the nodes to the others
      for (Sample& sample : run.samples) sample.seconds *= std::max(where.nodes / 2.0, 1.0);
    }
    log.runs.push_back({run.operation, where.nodes, where.ranks_per_node, std::move(run.samples)});
  }
  const std::string rest = passed.empty() ? "" : "; passed over " + list_runs(passed);
  refuse_if(taken.empty(), "{}: it has no table of IMB-MPI1 or the OSU benchmarks that can be used{}", file_name, rest);
  log.summary = list_runs(taken) + rest;
  return log;
}

}  // namespace halocline::logs
