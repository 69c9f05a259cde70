#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include <halocline/base/statistics.hpp>
#include <halocline/mpi_models/operations.hpp>

namespace halocline {
namespace {

constexpr std::array<std::string_view, 7> operation_names{"sendrecv", "barrier",   "bcast",   "allreduce",
                                                          "gather",   "allgather", "alltoall"};

/// A change of protocol makes a bump of up to 2.5 times, and a cache's end a lasting step.
bool is_out_of_line(std::span<const Sample> samples, std::size_t row) {
  constexpr double most_bump = 3;
  constexpr std::size_t reach = 3;
  const auto middle_of = [](std::span<const Sample> some) {
    std::vector<double> seconds;
    for (const Sample& sample : some) seconds.push_back(sample.seconds);
    return median(seconds);
  };
  const auto before = samples.first(row).last(std::min(row, reach));
  const auto after = samples.subspan(row + 1, std::min(samples.size() - row - 1, reach));
  const auto [bytes, seconds] = samples[row];
  if (!before.empty() && before[0].bytes > 0 && seconds * most_bump * most_bump < middle_of(before)) return true;
  if (!after.empty()) return seconds > most_bump * middle_of(after);
  return !before.empty() && before.back().bytes > 0 &&
         seconds / static_cast<double>(bytes) >
             most_bump * most_bump * before.back().seconds / static_cast<double>(before.back().bytes);
}

/// No operation gets much faster on more nodes, or slower than their square. One node says nothing of a network.
bool is_outrun(const OperationTimes& run, const Sample& row, const OperationTimes& other) {
  if (other.operation != run.operation || other.ranks_per_node != run.ranks_per_node) return false;
  if (other.nodes == 1 && run.nodes > 1) return false;
  const auto same = std::ranges::find(other.samples, row.bytes, &Sample::bytes);
  const double growth = std::max(static_cast<double>(run.nodes) / other.nodes, 1.0);
  return same != other.samples.end() && row.seconds > 5 * growth * growth * same->seconds;
}

}  // namespace

std::string_view name_of(MpiOperation operation) { return operation_names[static_cast<std::size_t>(operation)]; }

std::optional<MpiOperation> find_operation(std::string_view name) {
  const auto found = std::ranges::find(operation_names, name);
  if (found == operation_names.end()) return std::nullopt;
  return static_cast<MpiOperation>(found - operation_names.begin());
}

std::string to_string(const OperationTimes& times) {
  return fmt::format("{} on {}x{}", times.operation, times.nodes, times.ranks_per_node);
}

PooledTimes pool_runs(const std::vector<OperationTimes>& runs) {
  PooledTimes pooled;
  const auto sift = [&](const std::vector<OperationTimes>& from, const auto& is_wild) {
    std::vector<OperationTimes> kept;
    for (const OperationTimes& run : from) {
      OperationTimes wild{run.operation, run.nodes, run.ranks_per_node};
      OperationTimes& sound = kept.emplace_back(wild);
      sound.noise = run.noise;
      for (std::size_t row = 0; row < run.samples.size(); ++row)
        (is_wild(run, row) ? wild : sound).samples.push_back(run.samples[row]);
      if (!wild.samples.empty()) pooled.wild.push_back(std::move(wild));
    }
    return kept;
  };
  const auto in_line = sift(runs, [](const auto& run, std::size_t row) { return is_out_of_line(run.samples, row); });
  const auto sound = sift(in_line, [&](const OperationTimes& run, std::size_t row) {
    return std::ranges::any_of(in_line, [&](const auto& other) { return is_outrun(run, run.samples[row], other); });
  });

  std::map<std::tuple<std::string, int, int>, Curve> pools;
  for (const OperationTimes& run : sound) {
    if (run.samples.empty()) continue;
    Curve& pool = pools[{run.operation, run.nodes, run.ranks_per_node}];
    pool.samples.insert(pool.samples.end(), run.samples.begin(), run.samples.end());
    pool.noise = std::max(pool.noise, run.noise);
  }
  for (const auto& [key, pool] : pools) {
    const auto& [operation, nodes, ranks_per_node] = key;
    const Curve medians = medians_by_size(pool.samples);
    pooled.times.push_back({operation, nodes, ranks_per_node, medians.samples, std::max(medians.noise, pool.noise)});
  }
  return pooled;
}

}  // namespace halocline
