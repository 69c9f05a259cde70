#pragma once

#include <array>
#include <span>

#include <halocline/mpi_models/box.hpp>

namespace halocline {

/// A value for each axis, slowest first; a single value stands for all of them.
template <class T>
class PerAxis {
 public:
  constexpr PerAxis(T all = {}) : values_{all, all, all} {}  // NOLINT(google-explicit-constructor)
  constexpr PerAxis(T first, T second, T third = {}) : values_{first, second, third} {}

  constexpr T& operator[](int axis) { return values_[axis]; }
  constexpr const T& operator[](int axis) const { return values_[axis]; }

 private:
  std::array<T, max_dimensions> values_;
};

/// Which rank owns which block of a structured grid.
///
/// Blocks along an axis differ by at most one cell. Where an axis has more blocks than cells, the last are empty.
class Decomposition {
 public:
  /// `blocks` gives the blocks along each axis. Those that are 0 are chosen so that the most ranks have cells and
  /// the least surface is cut. Throws InputError unless there can be exactly one block a rank.
  Decomposition(std::span<const Index> extents, int ranks, PerAxis<bool> periodic = false, PerAxis<Index> blocks = 0);

  [[nodiscard]] int dimensions() const { return dimensions_; }
  [[nodiscard]] int ranks() const { return static_cast<int>(blocks_[0] * blocks_[1] * blocks_[2]); }
  /// All cells of the grid.
  [[nodiscard]] Box domain() const { return {.hi = extents_}; }
  [[nodiscard]] const Point& blocks() const { return blocks_; }
  [[nodiscard]] bool periodic(int axis) const { return axis < dimensions_ && periodic_[axis]; }

  [[nodiscard]] Point position_of(int rank) const { return unravel(rank, blocks_); }
  [[nodiscard]] int rank_at(const Point& position) const { return static_cast<int>(ravel(position, blocks_)); }
  /// The global index at which the `block`-th block along `axis` begins; one past the last gives the extent.
  [[nodiscard]] Index cut(int axis, Index block) const { return even_cut(extents_[axis], blocks_[axis], block); }
  /// How many of the blocks along `axis` have cells.
  [[nodiscard]] Index filled_blocks(int axis) const { return std::min(blocks_[axis], extents_[axis]); }
  /// The rank's cells, in global indices.
  [[nodiscard]] Box block_of(int rank) const { return piece_of(domain(), blocks_, position_of(rank)); }

 private:
  int dimensions_;
  Point extents_{1, 1, 1};
  Point blocks_{1, 1, 1};
  PerAxis<bool> periodic_;
};

}  // namespace halocline
