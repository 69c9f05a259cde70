#pragma once

#include <limits>

#include "flow_network.hpp"
#include "priced_schedule.hpp"
#include "timeline.hpp"

namespace halocline::detail {

struct SimulationOptions {
  bool extrapolate = false;
  std::int64_t max_iterations = std::numeric_limits<std::int64_t>::max();  ///< Of any repeat; the rest is left out.
  FlowNetwork* network = nullptr;  ///< If given, it carries the network's messages, and nothing is extrapolated.
};

struct Simulated {
  Timeline slowest;
  bool approximated = false;  ///< It continued a pace without having seen a period.
  double link_seconds = 0;    ///< Of the network messages that it followed.
  PerMechanism<double> most_transfer;
  int slowest_rank = 0;
};

/// Follows every rank's clock. Throws Error if the schedule deadlocks or leaves messages behind.
Simulated run_simulation(const PricedSchedule& schedule, const SimulationOptions& options);

}  // namespace halocline::detail
