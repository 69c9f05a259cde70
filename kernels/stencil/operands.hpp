#pragma once

// What a pass works on, as plain values. Here every Point and Box is in the order of memory: z, y, x.

#include <functional>
#include <span>
#include <vector>

#include <Kokkos_Macros.hpp>

#include <halocline/kernels/stencil/form.hpp>
#include <halocline/mpi_models/walls.hpp>

namespace halocline::stencil {

/// Some cells of a field, in memory that another owns.
template <class T>
struct Array {
  T* data = nullptr;
  Box held;
  Point strides{};

  static Array packed(T* data, const Box& held) {
    return {data, held, {held.extent(1) * held.extent(2), held.extent(2), 1}};
  }

  [[nodiscard]] Index offset(const Point& cell) const {
    return (cell[0] - held.lo[0]) * strides[0] + (cell[1] - held.lo[1]) * strides[1] +
           (cell[2] - held.lo[2]) * strides[2];
  }
  [[nodiscard]] T* at(const Point& cell) const { return data + offset(cell); }
};

/// A boundary condition for a field of scalars.
struct WallRule {
  enum class Kind : std::uint8_t { kept, value, mirror, zero_gradient, functor };
  Kind kind = Kind::kept;
  double number = 0;

  [[nodiscard]] bool fixed() const { return kind == Kind::kept || kind == Kind::value; }
};

/// What a functor is told of a ghost, but for the values.
struct GhostPlace {
  int axis;
  Side side;
  Index z, y, x;
  Index layer;
};

template <class T>
struct Walls {
  std::array<std::array<WallRule, 2>, max_dimensions> rules{};  ///< By axis, and then by side.
  std::function<T(const GhostPlace& place, T edge, T mirrored)> functor{};
};

/// Where the ghosts at one wall take their values from, along its axis.
struct WallLine {
  Side side;
  Index lo;  ///< The grid's cells.
  Index hi;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index edge() const { return side == Side::lower ? lo : hi - 1; }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index layer(Index ghost) const {
    return side == Side::lower ? lo - ghost : ghost - hi + 1;
  }
  /// Or the farthest cell of a grid that is too thin to have it.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index image(Index ghost) const {
    const Index inward = (layer(ghost) < hi - lo ? layer(ghost) : hi - lo) - 1;
    return side == Side::lower ? lo + inward : hi - 1 - inward;
  }
};

/// Calls visit(axis, side, ghosts) for each wall of `domain` that has ghosts in `cells`, in the order of the grid's
/// axes. As in a Halo, where two walls with conditions meet, the later axis has the corner.
template <class T, class Visit>
void for_each_wall(const Form& form, const Walls<T>& walls, const Box& domain, Box cells, const Visit& visit) {
  Box open = cells;  // without the ghosts of the conditions that are still to come
  for (int axis = 0; axis < max_dimensions; ++axis) {
    if (walls.rules[axis][0].kind != WallRule::Kind::kept) open.lo[axis] = std::max(open.lo[axis], domain.lo[axis]);
    if (walls.rules[axis][1].kind != WallRule::Kind::kept) open.hi[axis] = std::min(open.hi[axis], domain.hi[axis]);
  }
  for (int grid_axis = 0; grid_axis < form.dimensions; ++grid_axis) {
    const int axis = memory_axis(grid_axis, form.dimensions, form.first_axis_fastest);
    open.lo[axis] = cells.lo[axis];
    open.hi[axis] = cells.hi[axis];
    Box below = open;
    Box above = open;
    below.hi[axis] = std::min(below.hi[axis], domain.lo[axis]);
    above.lo[axis] = std::max(above.lo[axis], domain.hi[axis]);
    if (!below.empty()) visit(axis, Side::lower, below);
    if (!above.empty()) visit(axis, Side::upper, above);
  }
}

/// One field in a pass. Rows are contiguous.
template <class T>
struct Operand {
  Array<T> cells;   ///< At the start.
  Array<T> ghosts;  ///< What `cells` does not hold. It may be the same array.
  Array<T> result;  ///< Nothing for a constant field.
  const Walls<T>* walls = nullptr;
};

/// A cell at which a source is added after each step, or a receiver reads.
struct Tap {
  Index z, y, x;
  int field;
  Index column;
};

/// Taps in the order of memory, and a table with a row for each step of the pass.
template <class T>
struct Taps {
  std::span<const Tap> taps{};
  T* table = nullptr;
  Index columns = 0;
};

template <class T>
struct Operands {
  std::span<const Operand<T>> fields;
  Point extents{1, 1, 1};  ///< Of the grid, into which the update's indices wrap.
  Index first_step = 0;
  Taps<T> sources{};
  Taps<T> receivers{};
};

KOKKOS_INLINE_FUNCTION int wrap(Index index, Index extent) {
  return static_cast<int>(index >= 0 && index < extent ? index : (index % extent + extent) % extent);
}

}  // namespace halocline::stencil
