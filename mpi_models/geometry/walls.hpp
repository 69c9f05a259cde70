#pragma once

// The ghosts beyond edges that do not wrap, which boundary conditions fill.

#include <array>
#include <vector>

#include <halocline/mpi_models/halo_geometry.hpp>

namespace halocline {

enum class Side : std::uint8_t { lower, upper };

/// What the condition at one wall reads of a field.
enum class WallReads : std::uint8_t {
  no_condition,
  edge,      ///< At most the outermost point.
  inside,    ///< Each ghost's mirror image, or the farthest point of a grid that is too thin to have it.
  mirrored,  ///< Each ghost's mirror image.
};

/// By axis, and then by side.
using WallNeeds = std::array<std::array<WallReads, 2>, max_dimensions>;

/// Some ghosts beyond one edge, in global indices.
struct Wall {
  int axis = 0;
  Side side = Side::lower;
  Box ghosts;
  // Along the axis:
  Index edge = 0;    ///< The outermost point.
  Index mirror = 0;  ///< The sum of a ghost's index and its image's.
  Index points = 0;  ///< Of the whole grid.
};

/// Those that depend only on the rank's own points can be filled while the exchange is in flight.
enum class WallStage : std::uint8_t { own, after_exchange };

/// Throws InputError, alike on every rank, if some rank does not hold what the conditions read.
void check_walls(const Decomposition& decomposition, const HaloShape& shape, const WallNeeds& needs);

inline constexpr std::size_t max_walls = 36;

/// Replaces `walls` by the rank's, in the order in which to fill them: where two meet, the later axis has the corner.
void find_walls(const Decomposition& decomposition, int rank, const HaloShape& shape, const WallNeeds& needs,
                WallStage stage, std::vector<Wall>& walls);

}  // namespace halocline
