#pragma once

#include <cmath>
#include <filesystem>

namespace halocline::detail {

/// What schedulers and containers allow a process and the others of its group. Infinite where there is no limit.
struct ControlGroupLimits {
  double memory_bytes = HUGE_VAL;
  double cores = HUGE_VAL;  ///< Processor seconds a second.
};

/// The least that this process's groups, or any above them, allow. `root` has /proc and /sys.
ControlGroupLimits control_group_limits(const std::filesystem::path& root = "/");

}  // namespace halocline::detail
