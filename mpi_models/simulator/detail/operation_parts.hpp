#pragma once

#include <halocline/mpi_models/cluster.hpp>

#include "correction.hpp"

namespace halocline::detail {

/// Where the ranks of an operation are.
struct Spread {
  int ranks = 1;
  int nodes = 1;
  int ranks_per_node = 1;  ///< On the fullest.
  bool spans_sockets = false;

  friend auto operator<=>(const Spread&, const Spread&) = default;
};

/// How long one call takes by the usual algorithms of MPI libraries, which go node by node. A node's ranks share its
/// memory, caches and link, and the nodes share their switches. The cluster has a network if there are several.
Parts operation_parts(MpiOperation operation, const Spread& spread, std::int64_t bytes, const Cluster& cluster);

/// By what factor messages inside a node are slower when so many of its ranks send, though all stays in the cache.
double crowding_of(int senders, const Typical& typical);
/// The processor time at both ends of a network message.
double overhead_seconds(std::int64_t bytes, const Cluster& cluster);
bool is_rendezvous(std::int64_t bytes, const Link& link, const Typical& typical);

}  // namespace halocline::detail
