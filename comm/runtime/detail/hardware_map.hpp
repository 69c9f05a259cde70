#pragma once

#include <cmath>
#include <filesystem>
#include <memory>
#include <string>

#include <halocline/comm/hardware.hpp>

struct hwloc_topology;

namespace halocline::detail {

/// An hwloc topology.
class HardwareMap {
 public:
  /// This machine's, or the one that `synthetic` describes, such as "package:2 core:8 pu:2".
  explicit HardwareMap(const std::string& synthetic = {});

  /// The processors on which this process may run, as a list such as 0-3,8.
  [[nodiscard]] std::string own_processors() const;
  [[nodiscard]] Hardware describe(const std::string& processors) const;
  void bind_thread(const std::vector<int>& processors) const;

 private:
  std::shared_ptr<hwloc_topology> topology_;
};

/// Where this process's threads may come to run, even if OpenMP has pinned the only one so far.
std::vector<int> usable_cores();

/// What schedulers and containers allow a process and the others of its group. Infinite where there is no limit.
struct ControlGroupLimits {
  double memory_bytes = HUGE_VAL;
  double cores = HUGE_VAL;  ///< Processor seconds a second.
};

/// The least that this process's groups, or any above them, allow. `root` has /proc and /sys.
ControlGroupLimits control_group_limits(const std::filesystem::path& root = "/");

}  // namespace halocline::detail
