#pragma once

#include <halocline/mpi_models/simulator.hpp>

#include "support/helpers.hpp"

namespace halocline::test {

/// Round numbers: a unit of work takes 1 s, and 10 bytes take 2 s on a node and 20 s between nodes.
inline Machine round_machine() {
  Machine machine{.compute = {{"work", {{.seconds_per_unit = 1}}}}};
  for (const auto& [key, member] : typical_keys) machine.typical.*member = 0;  // so that sums by hand are exact
  machine.typical.eager_bytes = 1e18;
  machine.links[Mechanism::shared].one_way.segments = {{0, 1, 0.1}};
  machine.links[Mechanism::network].one_way.segments = {{0, 10, 1}};
  return machine;
}

inline op::Compute work(double units) { return {.kind = "work", .units = units, .work = units}; }

inline Prediction predict(const std::vector<Program>& programs, int ranks_per_node,
                          const PredictionOptions& options = {}, const Machine& machine = round_machine()) {
  const int ranks = static_cast<int>(programs.size());
  return simulate({ranks, 100, [&](int rank) { return programs[rank]; }},
                  place({ranks / ranks_per_node, ranks_per_node, 1}), machine, options);
}

}  // namespace halocline::test
