#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include <halocline/mpi_models/rank_placement.hpp>
#include <halocline/mpi_models/schedule.hpp>
#include <halocline/mpi_models/trace/recording.hpp>

namespace halocline::trace {

/// Each pattern as the nearest that the model prices.
op::Collective::Kind kind_of(Pattern pattern);

/// The recorded computation and calls, with each rank renumbered to its seat.
Schedule make_schedule(const std::shared_ptr<const Recording>& recording, const std::vector<int>& seat_of_rank);

// Which recorded rank runs where.

/// The messages' bytes, pair by pair. A gather or scatter counts as a star, and other collectives as a ring.
std::vector<PairTraffic> traffic_of(const Recording& recording);

/// How many ranks each node of the placement takes.
std::vector<int> seats_of(const Placement& placement);

/// Dealt to the nodes in turn.
std::vector<int> cyclic_nodes(std::span<const int> seats);

/// Gives each node's seats to its ranks in order.
std::vector<int> seats_on(std::span<const int> node_of_rank, const Placement& placement);

}  // namespace halocline::trace
