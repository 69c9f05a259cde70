#pragma once

// Which node should hold which blocks of a grid.

#include <span>

#include <halocline/mpi_models/halo_geometry.hpp>
#include <halocline/mpi_models/placement.hpp>

namespace halocline {

/// The cell faces between blocks on different nodes, periodic edges included, each counted once.
Index network_surface(const Decomposition& decomposition, const Placement& placement);

/// Deals the blocks so that little crosses the network, whatever the order of the ranks and the sizes of the nodes.
/// Faces weigh as the halo's widths across them. Within a node, the ranks of a socket get consecutive blocks.
///
/// `alternatives` come by rising surface. A later one is taken only if it sends less over the network, and has at most
/// half as much surface again as the first.
///
/// The problem is NP-hard, so this is a search. Its answer is never worse than the first alternative in rank order,
/// and depends on nothing but the arguments.
Decomposition place_blocks(std::span<const Decomposition> alternatives, const Placement& placement,
                           const HaloShape& shape = {});

}  // namespace halocline
