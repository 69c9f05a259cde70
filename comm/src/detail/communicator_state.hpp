#pragma once

#include <cstdlib>
#include <vector>

#include <halocline/comm/communicator.hpp>

#include "mpi.hpp"

namespace halocline::detail {

struct CommunicatorState {
  static constexpr int elsewhere = -1;

  mpi::Comm all;
  mpi::Comm node;               ///< The ranks that can share a window with this one.
  std::vector<int> node_ranks;  ///< Each rank's number in `node`, or `elsewhere`.
  int threads = 1;
  int emulated_node = 0;
  Topology topology;
};

/// Whether the job runs on nodes that are namespaces of one host.
inline bool on_virtual_cluster() { return std::getenv("VCLUSTER_STAGE") != nullptr; }

/// Collective. Finds where the ranks of `all` run; those that differ in `emulated_node` count as on different nodes.
Communicator survey(mpi::Comm all, int threads, int emulated_node = 0);

}  // namespace halocline::detail
