#pragma once

#include "workloads/context.hpp"

namespace halocline::drivers {

/// Collective. Times every workload's kernels on rank 0's node, for about `seconds`, with one core busy and with more,
/// and on its GPU if the back end has one.
/// Adds to rank 0's `machine` the costs at those numbers of busy cores that it lacks.
void probe_compute(const Context& context, double seconds, Machine& machine);

/// Whether it measures this cost, for a machine that lacks it.
bool is_probed(const Context& context, std::string_view kind, int busy_cores);

}  // namespace halocline::drivers
