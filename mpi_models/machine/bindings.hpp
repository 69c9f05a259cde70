#pragma once

#include <string>
#include <vector>

namespace halocline {

/// Where the operating system lets one rank run. Cores and sockets have hwloc's logical numbers, in rising order.
struct Binding {
  int rank = 0;
  int threads = 1;
  std::vector<int> cores;
  std::vector<int> sockets;
};

/// A shared-memory node and the job's ranks on it.
struct Node {
  std::string host;
  int cores = 0;
  int sockets = 0;
  std::vector<Binding> ranks;
  int numa_regions = 1;
};

struct BindingWarning {
  bool oversubscribed = false;  ///< Threads must take turns on a core; otherwise they only may.
  std::string message;          ///< What is wrong, and the launcher flags that put it right.
};

/// At most one warning of each kind, however many nodes have the fault.
std::vector<BindingWarning> check_bindings(const std::vector<Node>& nodes);

/// Threads for one of a node's `ranks`: each core that it may use counts by its share among those that may use it.
/// A `quota` of processor time, in cores, is shared by all. At least one.
int fair_threads(const Binding& own, const std::vector<Binding>& ranks, double quota);

/// Which of a node's `devices` the rank takes that is in `place` among its `ranks`. Launchers put consecutive ranks
/// near each other, so those share a device if there are too few, and spread over the node's if there are many.
constexpr int device_for(int place, int ranks, int devices) { return place * devices / ranks; }

/// Rising numbers in the form 0-3,8.
std::string format_ranges(const std::vector<int>& numbers);

}  // namespace halocline
