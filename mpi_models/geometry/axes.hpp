#pragma once

// Sets of a process grid's axes, and the neighbours and groups that they name.

#include <string>
#include <vector>

#include <halocline/mpi_models/decomposition.hpp>

namespace halocline {

/// A bit for each axis, from the slowest on.
using Axes = unsigned;
inline constexpr Axes axes_end = 1U << max_dimensions;

constexpr bool has_axis(Axes axes, int axis) { return (axes >> axis & 1U) != 0; }

/// As in "xz", where x is the slowest axis.
std::string name_of_axes(Axes axes);

/// How many blocks lie in a line or plane along these axes.
Index blocks_along(Axes axes, const Point& blocks);

/// The steps to the blocks that lie one further along each of these axes. The last is the first's opposite, and so on.
std::vector<Point> steps_across(Axes axes);

/// The rank at that step from `rank`; -1 if there is none, or if the step does not leave the block along each axis.
int neighbour_at(const Decomposition& decomposition, int rank, const Point& step);

/// The blocks along each axis that cut the least surface of a domain of these proportions. Among equals, the first
/// axes get the most blocks, or else the last.
Point blocks_for(std::span<const double> proportions, int ranks, bool first_has_most);

}  // namespace halocline
