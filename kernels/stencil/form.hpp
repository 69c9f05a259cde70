#pragma once

#include <cstdint>
#include <vector>

#include <halocline/mpi_models/any_device.hpp>
#include <halocline/mpi_models/box.hpp>

namespace halocline::stencil {

/// The kernels name the axes by their order in memory. Two dimensions are z and x; one is x.
inline constexpr int z_axis = 0;
inline constexpr int y_axis = 1;
inline constexpr int x_axis = 2;

HALOCLINE_ON_ANY_DEVICE constexpr int memory_axis(int axis, int dimensions, bool first_axis_fastest) {
  const int place = first_axis_fastest ? dimensions - 1 - axis : axis;
  return place == dimensions - 1 ? x_axis : place;
}

/// Several steps in one trip through memory. Indices are global, and continue past the edges that wrap.
struct Pass {
  Box box;     ///< The cells that it writes.
  Box domain;  ///< Those that it may compute on the way. Where it needs cells beyond, they are a wall's ghosts.
  int steps = 1;
};

enum class Role : std::uint8_t {
  updated,
  previous,  ///< What the field before it in the list held a step earlier.
  constant,
};

struct FieldUse {
  Role role = Role::updated;
  bool spread = true;  ///< The update reads it at other cells than the one that it computes.

  friend bool operator==(const FieldUse&, const FieldUse&) = default;
};

/// All that planning needs to know of an update. Axes are the grid's.
struct Form {
  int dimensions = 0;
  bool first_axis_fastest = false;
  int scalar_bytes = sizeof(double);
  std::vector<FieldUse> fields{{}};
  Point reach{};         ///< The farthest that it reads, to either side.
  bool corners = false;  ///< It reads off several axes at once.
  int reads = 1;         ///< The different values that it reads for a cell.

  friend bool operator==(const Form&, const Form&) = default;

  /// `fill` is for the axes that the grid lacks.
  [[nodiscard]] Point to_zyx(const Point& point, Index fill = 0) const {
    Point result{fill, fill, fill};
    for (int axis = 0; axis < dimensions; ++axis)
      result[memory_axis(axis, dimensions, first_axis_fastest)] = point[axis];
    return result;
  }
  [[nodiscard]] Box to_zyx(const Box& box) const { return {to_zyx(box.lo), to_zyx(box.hi, 1)}; }
  [[nodiscard]] Pass to_zyx(const Pass& pass) const { return {to_zyx(pass.box), to_zyx(pass.domain), pass.steps}; }

  [[nodiscard]] int count(Role role) const {
    return static_cast<int>(std::ranges::count(fields, role, &FieldUse::role));
  }
};

/// `box` with `times` the reach more on every side.
constexpr Box widen(Box box, const Point& reach, Index times = 1) {
  for (int axis = 0; axis < max_dimensions; ++axis) {
    box.lo[axis] -= times * reach[axis];
    box.hi[axis] += times * reach[axis];
  }
  return box;
}

}  // namespace halocline::stencil
