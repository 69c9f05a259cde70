#pragma once

// What the times of operations on several nodes say about the network.

#include <optional>
#include <span>

#include <halocline/mpi_models/cluster.hpp>

namespace halocline::detail {

/// No operation is faster than the network that it uses, so each sets a bound. These are the tightest.
struct NetworkBounds {
  std::optional<double> latency;
  std::optional<double> tau;
  std::optional<double> shared_tau;  ///< Of a node's link, from operations in which all its ranks use it at once.
  std::optional<double> gap;         ///< From one short message of a node to the next.
};

NetworkBounds network_bounds(std::span<const OperationTimes> operations);

/// The switches that explain how long all-to-alls slow down on more nodes, and else are nearest to `usual`. Nothing
/// unless some were timed on more nodes than a usual switch has.
std::optional<Cluster::Switches> learn_switches(std::span<const OperationTimes> operations, Cluster::Switches usual,
                                                bool size_is_known);

}  // namespace halocline::detail
