#include "operation_costs.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "doubts.hpp"

namespace halocline::detail {
namespace {

constexpr std::size_t most_measurements = 300;

/// A benchmark that times an operation, in so many calls.
struct Witness {
  MpiOperation operation;
  std::string_view benchmark;
  double calls = 1;
};

/// The earlier take precedence.
constexpr std::array<Witness, 15> witnesses{{{MpiOperation::sendrecv, "sendrecv"},
                                             {MpiOperation::sendrecv, "exchange", 2},
                                             {MpiOperation::sendrecv, "pingping"},
                                             {MpiOperation::sendrecv, "multi-pingpong"},
                                             {MpiOperation::barrier, "barrier"},
                                             {MpiOperation::bcast, "bcast"},
                                             {MpiOperation::allreduce, "allreduce"},
                                             {MpiOperation::gather, "gather"},
                                             {MpiOperation::gather, "gatherv"},
                                             {MpiOperation::gather, "scatter"},
                                             {MpiOperation::gather, "scatterv"},
                                             {MpiOperation::allgather, "allgather"},
                                             {MpiOperation::allgather, "allgatherv"},
                                             {MpiOperation::alltoall, "alltoall"},
                                             {MpiOperation::alltoall, "alltoallv"}}};

/// One table for each layout, from the fullest nodes and the fewest of them on.
std::vector<OperationTimes> tables_of(MpiOperation operation, const Machine& machine) {
  std::vector<OperationTimes> tables;
  for (const Witness& witness : witnesses) {
    for (const OperationTimes& times : machine.operations) {
      if (witness.operation != operation || witness.benchmark != times.operation) continue;
      if (times.operation == "multi-pingpong" && times.nodes > 1) continue;  // all its messages cross, unlike a shift's
      OperationTimes table = times;
      table.operation = name_of(operation);
      for (Sample& sample : table.samples) sample.seconds /= witness.calls;
      if (std::ranges::none_of(tables, [&](const OperationTimes& known) { return known.repeats(table); }))
        tables.push_back(std::move(table));
    }
  }
  std::ranges::sort(tables, std::greater(),
                    [](const OperationTimes& table) { return std::pair(table.ranks_per_node, -table.nodes); });
  return tables;
}

/// To three bits, so that a job with many sizes needs few corrections.
std::int64_t rounded_size(std::int64_t bytes) {
  const int spare = std::max(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(bytes))) - 3, 0);
  return spare == 0 ? bytes : (((bytes - 1) >> spare) + 1) << spare;
}

/// The structure alone misses the real systems' times by about this much, and those of a few ranks by less.
double structures_deviation(MpiOperation operation, const Spread& spread) {
  constexpr double full_doublings = 5;
  return (operation == MpiOperation::sendrecv ? 0.4 : 0.7) * std::min(std::log2(spread.ranks) / full_doublings, 1.0);
}

}  // namespace

Correction::Case OperationCosts::case_of(MpiOperation operation, const Spread& spread, std::int64_t bytes) const {
  const double size = std::log2(static_cast<double>(std::max<std::int64_t>(bytes, 1)));
  const bool adds_up = operation >= MpiOperation::gather;
  return {.parts = operation_parts(operation, spread, bytes, cluster_),
          .bytes = size,
          .volume = size + (adds_up ? std::log2(spread.ranks) : 0),
          .nodes = std::log2(spread.nodes),
          .ranks_per_node = std::log2(spread.ranks_per_node)};
}

const OperationCosts::Measured& OperationCosts::measured(MpiOperation operation) {
  if (const auto known = measured_.find(operation); known != measured_.end()) return known->second;
  const Machine& machine = cluster_.machine();
  std::vector<Correction::Measurement> measurements;
  int most_nodes = 0;
  double noise = 0;
  for (const OperationTimes& table : corrects_ ? tables_of(operation, machine) : std::vector<OperationTimes>()) {
    if (measurements.size() >= most_measurements) break;
    const Spread spread{table.nodes * table.ranks_per_node, table.nodes, table.ranks_per_node,
                        machine.sockets_per_node > 1 && table.ranks_per_node >= machine.sockets_per_node};
    std::int64_t next_bytes = operation == MpiOperation::barrier ? 0 : 1;  // a call for no bytes does nothing
    for (const auto& [bytes, seconds] : table.samples) {
      if (bytes < next_bytes) continue;
      next_bytes = bytes + bytes / 2 + 1;
      if (const Correction::Case of = case_of(operation, spread, bytes); of.parts.total() > 0)
        measurements.push_back({of, seconds});
    }
    most_nodes = std::max(most_nodes, table.nodes);
    noise = std::max(noise, table.noise);
  }
  return measured_.try_emplace(operation, Measured{Correction(measurements), most_nodes, noise}).first->second;
}

OperationCost OperationCosts::of(MpiOperation operation, const Spread& spread, std::int64_t bytes) {
  if (operation == MpiOperation::barrier && measured_nodes(operation) == 0) operation = MpiOperation::allreduce;
  const double seconds = operation_parts(operation, spread, bytes, cluster_).total();
  const double at_most = structures_deviation(operation, spread);
  const Measured& known = measured(operation);
  const std::string_view name = name_of(operation);
  if (known.most_nodes == 0 || seconds == 0) {
    const std::string what = operation == MpiOperation::sendrecv
                                 ? "a node's ranks slow each other's messages as on typical clusters"
                                 : fmt::format("{} is as efficient as on typical clusters", name);
    return {seconds, {what + "; 'probe' on full nodes or 'fit --log' would tell", at_most, at_most}};
  }

  const auto [entry, fresh] = results_.try_emplace({operation, spread, rounded_size(bytes)});
  if (fresh) entry->second = known.correction.at(case_of(operation, spread, rounded_size(bytes)));
  const auto [factor, unknown] = entry->second;
  const double deviation = std::hypot(std::min(unknown, at_most), deviation_of(known.noise));
  if (spread.nodes <= known.most_nodes)
    return {seconds * factor,
            {fmt::format("{} takes as long as it did when it was timed", name), deviation, deviation}};
  return {seconds * factor,
          {fmt::format("beyond the {} node(s) on which {} was timed, the network is as busy as on typical clusters",
                       known.most_nodes, name),
           deviation * cluster_.typical().reach_below, deviation * cluster_.typical().reach_above}};
}

}  // namespace halocline::detail
