#include <cmath>

#include <halocline/mpi_models/axes.hpp>

namespace halocline {

std::string name_of_axes(Axes axes) {
  std::string name;
  for (int axis = 0; axis < max_dimensions; ++axis) {
    if (has_axis(axes, axis)) name += "xyz"[axis];
  }
  return name;
}

Index blocks_along(Axes axes, const Point& blocks) {
  Index count = 1;
  for (int axis = 0; axis < max_dimensions; ++axis) count *= has_axis(axes, axis) ? blocks[axis] : 1;
  return count;
}

std::vector<Point> steps_across(Axes axes) {
  std::vector<Point> steps;
  for (Axes upwards = 0; upwards < axes_end; ++upwards) {
    if ((upwards & ~axes) != 0) continue;
    Point& step = steps.emplace_back();
    for (int axis = 0; axis < max_dimensions; ++axis)
      step[axis] = has_axis(upwards, axis) ? 1 : has_axis(axes, axis) ? -1 : 0;
  }
  return steps;
}

int neighbour_at(const Decomposition& decomposition, int rank, const Point& step) {
  Point position = decomposition.position_of(rank);
  for (int axis = 0; axis < max_dimensions; ++axis) {
    const Index blocks = decomposition.blocks()[axis];
    const Index next = position[axis] + step[axis];
    const bool outside = next < 0 || next >= blocks;
    if (outside && (blocks == 1 || !decomposition.periodic(axis))) return -1;
    position[axis] = (next + blocks) % blocks;
  }
  return decomposition.rank_at(position);
}

Point blocks_for(std::span<const double> proportions, int ranks, bool first_has_most) {
  std::vector<Index> divisors;
  for (Index divisor = 1; divisor <= ranks; ++divisor) {
    if (ranks % divisor == 0) divisors.push_back(divisor);
  }
  Point best{};
  double least = HUGE_VAL;
  for (const Index first : divisors) {
    for (const Index second : divisors) {
      const Point blocks{first, second, ranks / first / second};
      if (blocks[2] == 0 || blocks_along((1U << proportions.size()) - 1, blocks) != ranks) continue;
      double surface = 0;
      for (std::size_t axis = 0; axis < proportions.size(); ++axis)
        surface += static_cast<double>(blocks[axis]) / proportions[axis];
      if (surface > least * (first_has_most ? 1 + 1e-9 : 1 - 1e-9)) continue;
      least = surface;
      best = blocks;
    }
  }
  return best;
}

}  // namespace halocline
