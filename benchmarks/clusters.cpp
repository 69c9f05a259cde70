// bench-clusters FOLDER: the model against the logs and the scaling series of real clusters. Each system is judged with
// constants that were chosen from the other systems alone. The last lines give those that all of them choose.

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <map>
#include <regex>
#include <set>

#include <fmt/format.h>

#include <halocline/base/files.hpp>
#include <halocline/base/statistics.hpp>
#include <halocline/base/text.hpp>
#include <halocline/mpi_models/logs/benchmarks.hpp>
#include <halocline/mpi_models/pattern.hpp>
#include <halocline/mpi_models/simulator.hpp>
#include <halocline/mpi_models/trend.hpp>

#include "simulator/detail/operation_costs.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

/// Predictions beside the real times, as logarithms of their ratios.
struct Score {
  std::vector<double> misses, widths;
  int below = 0;  // their ranges
  int above = 0;

  void add(const Trend& predicted, double real) {
    misses.push_back(std::log(predicted.seconds / real));
    widths.push_back(predicted.high_seconds / predicted.low_seconds);
    below += real < predicted.low_seconds ? 1 : 0;
    above += real > predicted.high_seconds ? 1 : 0;
  }

  void add(const Score& more) {
    misses.insert(misses.end(), more.misses.begin(), more.misses.end());
    widths.insert(widths.end(), more.widths.begin(), more.widths.end());
    below += more.below;
    above += more.above;
  }

  [[nodiscard]] double share(int cases) const { return cases / static_cast<double>(misses.size()); }
  [[nodiscard]] double share_inside() const { return 1 - share(below + above); }

  /// Large misses count little, since other jobs cause most of them.
  [[nodiscard]] double loss() const {
    double sum = 0;
    for (const double miss : misses) sum += std::log1p(std::pow(miss / 0.12, 2));
    return sum;
  }

  void print(std::string_view name) const {
    std::vector<double> errors, factors;
    for (const double miss : misses) errors.push_back(std::abs(std::expm1(miss))), factors.push_back(std::abs(miss));
    std::ranges::sort(errors);
    fmt::print("| {} | {} | {:.1f} % | {:.0f} % | {:.2f}x | {:.0f} % | {:.2f}x |\n", name, misses.size(),
               100 * median(errors), 100 * errors[errors.size() * 9 / 10], std::exp(median(factors)),
               100 * share_inside(), median(widths));
  }

  static void print_heading(std::string_view title) {
    fmt::print("\n| {} | Cases | Median error | Ninth decile | Median factor | In range | Median high / low |\n",
               title);
    fmt::print("|---|---|---|---|---|---|---|\n");
  }
};

/// Moves each constant up or down by ever smaller factors, for as long as that gains a thousandth.
void descend(const std::vector<double*>& constants, const std::function<double()>& loss) {
  double least = loss();
  for (const double factor : {1.6, 1.25}) {
    for (double* const constant : constants) {
      for (const double step : {factor, 1 / factor}) {
        const double start = *constant;
        for (double trial = 0; (*constant *= step, trial = loss()) < 0.999 * least;) least = trial;
        *constant /= step;
        if (std::abs(*constant / start - 1) > 1e-9) break;
      }
    }
  }
}

struct System {
  std::string name;
  fs::path folder;
  int cores = 0;
  std::vector<Sample> ping_pong{};
  std::vector<OperationTimes> runs{};

  void read() {
    for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(folder), {})) {
      const std::string file = path.filename();
      std::smatch layout;
      if (!std::regex_match(file, layout, std::regex(R"(imb-(\d+)x(\d+)\.out)"))) continue;
      cores = std::stoi(layout[2]);
      logs::SuiteLog log = logs::read_suite_log(read_bytes(path), file, std::stoi(layout[1]), cores);
      std::ranges::move(log.runs, std::back_inserter(runs));
      std::ranges::move(log.ping_pongs[Mechanism::shared], std::back_inserter(ping_pong));
    }
  }

  /// What `fit --log` makes of the logs of up to so many nodes.
  [[nodiscard]] Machine fitted_to(int nodes) const {
    Machine machine{.cores_per_node = cores, .links = {{Mechanism::shared, {.one_way = fit_curve(ping_pong)}}}};
    std::ranges::copy_if(runs, std::back_inserter(machine.operations),
                         [&](const auto& run) { return run.nodes <= nodes; });
    machine.operations = pool_runs(machine.operations).times;
    return machine;
  }

  /// The same without the operations, but with the network that they tell of.
  [[nodiscard]] Machine links_alone() const {
    const Machine known = fitted_to(2);
    return {.cores_per_node = cores,
            .links = {*known.links.begin(), {Mechanism::network, *Cluster(known).link(Mechanism::network)}}};
  }

  /// The median of the repeats, wild or not, by operation, nodes and bytes.
  [[nodiscard]] auto times() const {
    std::map<std::tuple<MpiOperation, int, std::int64_t>, std::vector<double>> all;
    for (const OperationTimes& run : runs) {
      for (const auto& [bytes, seconds] : run.samples)
        all[{find_operation(run.operation).value_or(MpiOperation::barrier), run.nodes, bytes}].push_back(seconds);
    }
    std::vector<std::tuple<MpiOperation, int, std::int64_t, double>> medians;
    for (const auto& [key, seconds] : all) medians.push_back(std::tuple_cat(key, std::tuple(median(seconds))));
    return medians;
  }
};

/// As `predict pattern` does, at the five sizes and on more nodes than the machine knows.
Score judge(const System& system, const Machine& machine, int known_nodes) {
  Score score;
  for (const auto& [operation, nodes, bytes, real] : system.times()) {
    if (nodes <= known_nodes || !std::set{8L, 128L, 1L << 10, 16L << 10, 256L << 10}.contains(bytes)) continue;
    const Prediction prediction = simulate(pattern_schedule(operation, bytes, nodes * system.cores),
                                           place({nodes, system.cores, 1}, machine.sockets_per_node), machine);
    score.add({prediction.seconds, prediction.low_seconds, prediction.high_seconds}, real);
  }
  return score;
}

/// A quicker form of that for choosing constants, at all sizes. It leaves out the simulator.
struct Exercise {
  Machine machine;
  int first_nodes;
  std::vector<std::tuple<MpiOperation, int, std::int64_t, double>> times;

  Score score(const Typical& typical) {
    machine.typical = typical;
    const Cluster cluster(machine);
    detail::OperationCosts costs(cluster, true);
    Score score;
    for (const auto& [operation, nodes, bytes, real] : times) {
      if (nodes < first_nodes || bytes < 4 || bytes > 1 << 20) continue;
      const auto [seconds, doubt] =
          costs.of(operation, {nodes * machine.cores_per_node, nodes, machine.cores_per_node}, bytes);
      score.add({seconds, seconds * std::exp(-range_deviations * doubt.below),
                 seconds * std::exp(range_deviations * doubt.above)},
                real);
    }
    return score;
  }
};

const std::vector<std::string_view> chosen_keys{"crowding",
                                                "message_traffic",
                                                "sum_seconds_per_byte",
                                                "allgather_part_seconds",
                                                "alltoall_part_seconds",
                                                "overhead",
                                                "gap_seconds",
                                                "switch_taper",
                                                "jitter"};

/// The search starts from round numbers, and not from the built-in ones, which all systems have had a say in.
Typical choose_typical(const std::vector<System>& systems, std::string_view without) {
  std::vector<Exercise> exercises;
  std::vector<Exercise> from_two;
  for (const System& system : systems) {
    if (system.name == without) continue;
    exercises.push_back({system.links_alone(), 1, system.times()});
    exercises.push_back(from_two.emplace_back(Exercise{system.fitted_to(2), 3, system.times()}));
    exercises.push_back({system.fitted_to(4), 5, system.times()});
  }
  Typical typical{.crowding = 0.25,
                  .message_traffic = 3,
                  .sum_seconds_per_byte = 2e-10,
                  .allgather_part_seconds = 10e-9,
                  .alltoall_part_seconds = 100e-9,
                  .overhead = 0.2,
                  .gap_seconds = 50e-9,
                  .switch_taper = 2,
                  .jitter = 0.03};
  std::vector<double*> constants;
  for (const auto& [key, member] : typical_keys) {
    if (std::ranges::count(chosen_keys, key) > 0) constants.push_back(&(typical.*member));
  }
  descend(constants, [&] {
    double loss = 0;
    for (Exercise& exercise : exercises) loss += exercise.score(typical).loss();
    return loss;
  });
  // One system that other jobs disturb should not set the range of all, but it must leave room for such.
  for (const auto& [reach, outside] :
       {std::pair(&typical.reach_below, &Score::below), {&typical.reach_above, &Score::above}}) {
    for (*reach = 0.8; *reach < 5; *reach += 0.1) {
      std::vector<double> shares;
      for (Exercise& exercise : from_two) {
        const Score score = exercise.score(typical);
        shares.push_back(score.share(score.*outside));
      }
      if (median(shares) <= 0.05) break;
    }
  }
  return typical;
}

/// From the ping-pongs, and the figures in the description of a node that the data's README gives.
Machine archer2_from_ping_pongs(const fs::path& folder) {
  Machine machine{
      .cores_per_node = 128, .sockets_per_node = 2, .cache_bytes_per_node = 512e6, .numa_regions_per_node = 8};
  for (const auto& [mechanism, name] : {std::pair(Mechanism::shared, "same-socket"),
                                        {Mechanism::cross_socket, "cross-socket"},
                                        {Mechanism::network, "network"}}) {
    const fs::path path = folder / fmt::format("pingpong-{}.out", name);
    machine.links[mechanism].one_way = fit_curve(logs::read_ping_pong(read_bytes(path), path, {}).samples);
  }
  machine.links[Mechanism::network].node_link = Curve{.segments = {{0, 0, 1 / 24e9}}};
  return machine;
}

void judge_operations(const fs::path& folder) {
  std::vector<System> systems;
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    if (fs::is_directory(path)) systems.emplace_back(System{path.filename(), path}).read();
  }
  std::map<std::string, Typical> without;
  for (const System& system : systems) without[system.name] = choose_typical(systems, system.name);
  const auto score_of = [&](const System& system, Machine machine, int known_nodes) {
    machine.typical = without.at(system.name);
    return judge(system, machine, known_nodes);
  };
  for (const int nodes : {2, 4}) {
    Score::print_heading(fmt::format("From logs of up to {} nodes", nodes));
    Score all;
    for (const System& system : systems) {
      const Score score = score_of(system, system.fitted_to(nodes), nodes);
      score.print(system.name);
      all.add(score);
    }
    all.print("all");
  }
  Score::print_heading("From ping-pongs");
  for (const System& system : systems) {
    if (system.name == "archer2") score_of(system, archer2_from_ping_pongs(system.folder), 0).print(system.name);
  }
  const Typical typical = choose_typical(systems, "");
  fmt::print("\n");
  for (const auto& [key, member] : typical_keys) {
    if (typical.*member != Typical{}.*member) fmt::print("{} = {:.2g}\n", key, typical.*member);
  }
}

struct Series {
  std::string system;
  std::vector<Timed> runs;  // whose cores are nodes
};

std::vector<Series> read_series(const fs::path& path) {
  std::map<std::string, std::map<double, std::vector<double>>> all;
  const std::string text = read_bytes(path);
  for (const std::string_view line : split_at(text, '\n')) {
    const auto cells = split_at(trim(line), ',');
    if (const auto nodes = cells.size() == 5 ? parse_finite(cells[1]) : std::nullopt)
      all[std::string(cells[0])][*nodes].push_back(parse_finite(cells[4]).value_or(NAN));
  }
  std::vector<Series> series;
  for (const auto& [name, by_nodes] : all) {
    std::smatch system;
    std::regex_search(name, system, std::regex("^[^/]*/[^/]*/([A-Za-z]+[0-9]?)"));
    Series& one = series.emplace_back(Series{system[1]});
    for (const auto& [nodes, seconds] : by_nodes)
      one.runs.push_back({nodes, 1, median(seconds), relative_noise(seconds)});
  }
  return series;
}

/// From three node counts, at each of so many starts, up to 16 times as many nodes.
Score judge(const std::vector<Series>& all, const std::function<bool(const Series&)>& counts, const TrendRule& rule,
            std::size_t starts) {
  Score score;
  for (const Series& series : all) {
    for (std::size_t start = 0; counts(series) && start < starts && start + 3 < series.runs.size(); ++start) {
      const auto known = std::span(series.runs).subspan(start, 3);
      for (const Timed& later : std::span(series.runs).subspan(start + 3)) {
        if (later.cores <= 16 * known.back().cores)
          score.add(continue_trend(known, later.cores, 1, rule), later.seconds);
      }
    }
  }
  return score;
}

/// The trend from every three counts in a row, and its range from the first, where users' studies lie.
TrendRule choose_rule(const std::vector<Series>& all, std::string_view without) {
  const auto score = [&](const TrendRule& rule, std::size_t starts) {
    return judge(all, [&](const Series& series) { return series.system != without; }, rule, starts);
  };
  TrendRule rule;
  double least = HUGE_VAL;
  for (int tenths = 10; tenths <= 20; ++tenths) {
    for (const double least_loss : {0.0, 0.01, 0.02, 0.04}) {
      const TrendRule trial{tenths / 10.0, least_loss, 0.02, 0.03};
      double loss = 0;
      for (const double miss : score(trial, SIZE_MAX).misses) loss += std::abs(std::expm1(miss));
      if (loss < least) std::tie(least, rule) = std::pair(loss, trial);
    }
  }
  while (score(rule, 2).share_inside() < 0.8) rule.below *= 1.02, rule.above *= 1.02;
  return rule;
}

void judge_series(const fs::path& path) {
  const std::vector<Series> all = read_series(path);
  std::set<std::string> systems;
  for (const Series& series : all) systems.insert(series.system);
  Score::print_heading("From three node counts");
  Score total;
  for (const std::string& system : systems) {
    const Score score =
        judge(all, [&](const Series& one) { return one.system == system; }, choose_rule(all, system), 1);
    score.print(system);
    total.add(score);
  }
  total.print("all");
  const auto [growth, least_loss, below, above] = choose_rule(all, "");
  fmt::print("\ngrowth = {:.2g}\nleast_loss = {:.2g}\nbelow = {:.2g}\nabove = {:.2g}\n", growth, least_loss, below,
             above);
}

}  // namespace
}  // namespace halocline

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("give the folder of the clusters' data");
  halocline::judge_operations(argv[1]);
  halocline::judge_series(std::filesystem::path(argv[1]) / "strong-scaling.csv");
} catch (const std::exception& error) {
  fmt::print(stderr, "bench-clusters: {}\n", error.what());
  return 2;
}
