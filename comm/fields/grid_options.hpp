#pragma once

#include <halocline/mpi_models/halo_geometry.hpp>

namespace halocline {

/// The same on every rank.
struct GridOptions {
  PerAxis<Index> halo_width = 1;  ///< May exceed a neighbour's block.
  bool corners = false;           ///< Exchange edges and corners too, not only faces.
  PerAxis<bool> periodic = false;
  PerAxis<Index> blocks = 0;      ///< Blocks along each axis, one a rank; 0 leaves the choice to the grid.
  bool ghosts_past_edges = true;  ///< Fields have ghosts, for boundary values, also where no cell lies beyond.
  PerAxis<Index> lower_width = same_width;  ///< In place of `halo_width` on the side of the lower indices.
  PerAxis<Index> upper_width = same_width;
  BlockSizes block_sizes{};
  /// Deal the blocks so that the least crosses the network; if false, to the ranks in C order. Who has which cells then
  /// also depends on the nodes, the widths and `periodic`; two grids that must match should share one decomposition.
  bool node_aware = true;
  /// Of cuts with the same surface, take the one that suits arrays in Fortran's order.
  bool cut_last_axis_first = false;
};

}  // namespace halocline
