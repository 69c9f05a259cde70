#pragma once

// Who sends which cells to whom. The real exchange and its predicted schedule are both built from these values.

#include <cstdint>
#include <limits>
#include <vector>

#include <halocline/mpi_models/decomposition.hpp>

namespace halocline {

/// For one side of a halo: the width that is given for both.
inline constexpr Index same_width = std::numeric_limits<Index>::min();

/// The ghost cells round a block.
struct HaloShape {
  PerAxis<Index> width = 1;  ///< May exceed a neighbour's block, and on a periodic axis the whole grid.
  bool corners = false;      ///< Edges and corners too, not only faces.
  bool past_edges = true;    ///< Also beyond an edge of the grid that is not periodic, where no exchange fills them.
  PerAxis<Index> lower_width = same_width;  ///< In place of `width` on the side of the lower indices.
  PerAxis<Index> upper_width = same_width;
  /// Along these axes the points lie between the cells, point i below cell i, so a block of n cells holds n + 1. The
  /// last of those belongs to the next block, unless the grid ends there. The widths count from beyond it.
  PerAxis<bool> staggered = false;

  [[nodiscard]] Index below(int axis) const { return (lower_width[axis] == same_width ? width : lower_width)[axis]; }
  [[nodiscard]] Index above(int axis) const { return (upper_width[axis] == same_width ? width : upper_width)[axis]; }
  /// The same with at most `depth` layers.
  [[nodiscard]] HaloShape no_deeper_than(const PerAxis<Index>& depth) const;
};

/// Throws InputError for a negative width.
void check_shape(const Decomposition& decomposition, const HaloShape& shape);

enum class HaloOrder : std::uint8_t {
  together,  ///< One phase, with every neighbour at once.
  shifts,    ///< A phase for each axis and direction, in turn. Corners travel with the later axes' faces.
};

/// One peer in one phase. The peer lists the same parts in the same order, with sends and receives swapped.
template <class Part>
struct NeighbourWith {
  int rank = 0;  ///< May be the rank itself.
  std::vector<Part> sends;
  std::vector<Part> receives;
};

/// On a grid. Boxes are in global indices, continued past the edge on periodic axes.
using Neighbour = NeighbourWith<Box>;
/// Where the halo is a list of items. Both lists hold local indices.
using IndexNeighbour = NeighbourWith<Index>;

/// Transfers that may all be in flight at once; a peer appears at most once.
using HaloPhase = std::vector<Neighbour>;

/// Every rank gets the same number of phases, though some may be empty.
std::vector<HaloPhase> halo_phases(const Decomposition& decomposition, int rank, const HaloShape& shape,
                                   HaloOrder order = HaloOrder::together);

/// A box of a Neighbour, with the points of the block that receives it, in the same indices.
struct HaloPart {
  Box box;
  Box receiver;

  /// What a halo of at most `depth` layers has of it.
  [[nodiscard]] Box within(const PerAxis<Index>& depth) const;
};

/// As `halo_phases`, for a caller that will exchange less than the whole halo.
std::vector<std::vector<NeighbourWith<HaloPart>>> halo_parts(const Decomposition& decomposition, int rank,
                                                             const HaloShape& shape, HaloOrder order);

/// The points that the rank owns, in global indices: its block, unless the shape is staggered.
Box owned_points(const Decomposition& decomposition, int rank, const HaloShape& shape);
/// The rank's block with its ghosts, in global indices.
Box padded_block(const Decomposition& decomposition, int rank, const HaloShape& shape);

/// The part of `cells` that the rank can take through a stencil that reaches `reach` cells before other ranks' ghosts
/// have arrived. It may read ghosts that wrap round to the rank itself, which only HaloOrder::together fills at once.
Box independent_part(const Decomposition& decomposition, int rank, const Box& cells, PerAxis<Index> reach);
/// The part of the block whose stencil, reaching as far as the halo, reads no ghost that an exchange fills.
Box interior_of(const Decomposition& decomposition, int rank, const HaloShape& shape);

Index cells_in(const std::vector<Box>& boxes);

}  // namespace halocline
