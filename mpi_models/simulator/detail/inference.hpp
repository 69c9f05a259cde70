#pragma once

// What the times of operations on several nodes say about the network.

#include <cmath>
#include <optional>
#include <span>

#include <halocline/mpi_models/cluster.hpp>

namespace halocline::detail {

/// The tightest of some upper bounds on a figure.
class Bound {
 public:
  /// A bound is `close` if the figure accounts for much of the time that set it.
  void tighten(std::optional<double> value, bool close);
  /// Loose bounds only cap the typical value.
  [[nodiscard]] Sourced<double> estimate(double typical) const;

 private:
  double least_ = HUGE_VAL;
  bool close_ = false;
};

/// No operation is faster than the network that it uses, so each sets a bound.
struct NetworkBounds {
  Bound latency;
  Bound tau;
  Bound shared_tau;  ///< Of a node's link, from operations in which all its ranks use it at once.
  Bound gap;         ///< From one short message of a node to the next.
};

NetworkBounds network_bounds(std::span<const OperationTimes> operations);

/// The switches that explain how long all-to-alls slow down on more nodes, and else are nearest to `usual`. Nothing
/// unless some were timed on more nodes than a usual switch has.
std::optional<Cluster::Switches> learn_switches(std::span<const OperationTimes> operations, Cluster::Switches usual,
                                                bool size_is_known);

}  // namespace halocline::detail
