#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace halocline {

using Index = std::int64_t;

inline constexpr int max_dimensions = 3;

/// One number an axis, slowest axis first. In fewer than three dimensions the last axes have one cell.
using Point = std::array<Index, max_dimensions>;

/// The cells from `lo` up to, but not including, `hi`.
struct Box {
  Point lo{0, 0, 0};
  Point hi{0, 0, 0};

  [[nodiscard]] constexpr Index extent(int axis) const { return std::max<Index>(hi[axis] - lo[axis], 0); }
  [[nodiscard]] constexpr Point extents() const { return {extent(0), extent(1), extent(2)}; }
  [[nodiscard]] constexpr Index cells() const { return extent(0) * extent(1) * extent(2); }
  [[nodiscard]] constexpr bool empty() const { return cells() == 0; }
  friend constexpr bool operator==(const Box&, const Box&) = default;
};

constexpr Box intersect(Box a, const Box& b) {
  for (int axis = 0; axis < max_dimensions; ++axis) {
    a.lo[axis] = std::max(a.lo[axis], b.lo[axis]);
    a.hi[axis] = std::max(a.lo[axis], std::min(a.hi[axis], b.hi[axis]));
  }
  return a;
}

/// `box` with `cells` more on every side, as far as `bounds` allows.
constexpr Box grow(Box box, Index cells, const Box& bounds) {
  for (int axis = 0; axis < max_dimensions; ++axis) {
    box.lo[axis] -= cells;
    box.hi[axis] += cells;
  }
  return intersect(box, bounds);
}

/// `box` as seen from `origin`.
constexpr Box relative_to(Box box, const Point& origin) {
  for (int axis = 0; axis < max_dimensions; ++axis) {
    box.lo[axis] -= origin[axis];
    box.hi[axis] -= origin[axis];
  }
  return box;
}

constexpr Index divide_up(Index a, Index b) { return (a + b - 1) / b; }

/// Where part `part` begins when `total` items are dealt into `parts` runs, the longer runs first.
constexpr Index even_cut(Index total, Index parts, Index part) {
  return part * (total / parts) + std::min(part, total % parts);
}

/// The position of the `index`-th cell, in C order, of an array of shape `shape`.
constexpr Point unravel(Index index, const Point& shape) {
  return {index / (shape[1] * shape[2]), index / shape[2] % shape[1], index % shape[2]};
}

constexpr Index ravel(const Point& position, const Point& shape) {
  return (position[0] * shape[1] + position[1]) * shape[2] + position[2];
}

/// The piece at `position` when `box` is cut evenly into `parts` pieces along each axis.
constexpr Box piece_of(const Box& box, const Point& parts, const Point& position) {
  Box piece;
  for (int axis = 0; axis < max_dimensions; ++axis) {
    piece.lo[axis] = box.lo[axis] + even_cut(box.extent(axis), parts[axis], position[axis]);
    piece.hi[axis] = box.lo[axis] + even_cut(box.extent(axis), parts[axis], position[axis] + 1);
  }
  return piece;
}

/// Calls visit(box) for disjoint, non-empty boxes that cover what `outer` has and `inner` lacks.
template <class Visit>
void for_each_outside(const Box& outer, const Box& inner, Visit visit) {
  if (outer.empty()) return;
  const Box hole = intersect(inner, outer);
  if (hole.empty()) return visit(outer);

  // Peeling the slowest axis first leaves the pieces with the longest rows.
  Box rest = outer;
  for (int axis = 0; axis < max_dimensions; ++axis) {
    Box below = rest;
    Box above = rest;
    rest.lo[axis] = below.hi[axis] = hole.lo[axis];
    rest.hi[axis] = above.lo[axis] = hole.hi[axis];
    if (!below.empty()) visit(below);
    if (!above.empty()) visit(above);
  }
}

/// Those boxes.
std::vector<Box> subtract(const Box& outer, const Box& inner);

}  // namespace halocline
