#pragma once

#include <span>
#include <vector>

#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/halo_geometry.hpp>

namespace halocline::detail {

/// Collective. Pairs each needed id with its owner; local indices count through `owned` and then `needed`.
///
/// Each id has a keeper, a rank chosen by its hash. Owners and askers tell the keeper, which introduces them. So every
/// rank sees an even share of the ids, however they are numbered.
std::vector<IndexNeighbour> find_neighbours(const Communicator& communicator, std::span<const Index> owned,
                                            std::span<const Index> needed);

}  // namespace halocline::detail
