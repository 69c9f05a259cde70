#pragma once

#include <functional>
#include <string>

namespace halocline {

/// Times `run`, which does `units` of the kind on each thread, and keeps the cost for the machine file.
using CostTimer = std::function<void(const std::string& kind, double working_set_bytes_per_core, double units,
                                     const std::function<void()>& run)>;
/// One round of timing a workload's kernels. It owns the memory that they work on.
using Calibration = std::function<void(const CostTimer&)>;

}  // namespace halocline
