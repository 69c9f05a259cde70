#pragma once

#include <optional>

#include <halocline/mpi_models/halo_geometry.hpp>

namespace halocline {

/// The same on every rank.
struct GridOptions {
  PerAxis<Index> halo_width = 1;  ///< May exceed a neighbour's block.
  bool corners = false;           ///< Exchange edges and corners too, not only faces.
  PerAxis<bool> periodic = false;
  PerAxis<Index> blocks = 0;      ///< Blocks along each axis, one a rank; 0 leaves the choice to the grid.
  bool ghosts_past_edges = true;  ///< Fields have ghosts, for boundary values, also where no cell lies beyond.
  std::optional<PerAxis<Index>> lower_width;  ///< In place of `halo_width` on the side of the lower indices.
  std::optional<PerAxis<Index>> upper_width;
  BlockSizes block_sizes;
  /// Whether blocks are dealt so that the least crosses the network, or to the ranks in C order. By default they are,
  /// unless you set `blocks` or `block_sizes`: a program that cuts its own grid usually knows who has which block.
  std::optional<bool> node_aware;
};

}  // namespace halocline
