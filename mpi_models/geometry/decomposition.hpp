#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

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
  friend constexpr bool operator==(const PerAxis&, const PerAxis&) = default;

 private:
  std::array<T, max_dimensions> values_;
};

/// For each axis, the cells of each block along it. An axis with an empty list, or with none, is cut evenly.
using BlockSizes = std::vector<std::vector<Index>>;

/// Which rank owns which block of a structured grid. Copies are cheap.
///
/// Evenly cut blocks differ by at most one cell, and where an axis has more of them than cells, the last are empty.
/// Ranks take the blocks in C order unless they are told otherwise.
class Decomposition {
 public:
  /// `blocks` gives the blocks along each axis. Those that are 0, and have no `sizes`, are chosen so that the most
  /// ranks have cells and the least surface is cut. Throws InputError unless there can be exactly one block a rank.
  Decomposition(std::span<const Index> extents, int ranks, PerAxis<bool> periodic = false, PerAxis<Index> blocks = 0,
                const BlockSizes& sizes = {});

  /// The constructor's choice, and after it all others that leave no more ranks idle, by rising surface.
  static std::vector<Decomposition> alternatives(std::span<const Index> extents, int ranks, PerAxis<bool> periodic,
                                                 PerAxis<Index> blocks, const BlockSizes& sizes);

  /// From each rank's own cells, of which some ranks may have none. Throws InputError unless the boxes tile a grid that
  /// begins at 0, with cuts that go right through it.
  static Decomposition from_boxes(int dimensions, std::span<const Box> boxes, PerAxis<bool> periodic = false);

  /// The same blocks, given in C order to these ranks. Throws InputError unless each rank is named once.
  [[nodiscard]] Decomposition with_owners(std::vector<int> owners) const;

  [[nodiscard]] int dimensions() const { return dimensions_; }
  [[nodiscard]] int ranks() const { return ranks_; }
  /// All cells of the grid.
  [[nodiscard]] Box domain() const { return {.hi = extents_}; }
  [[nodiscard]] const Point& blocks() const { return blocks_; }
  [[nodiscard]] bool periodic(int axis) const { return axis < dimensions_ && periodic_[axis]; }

  /// A rank that gave `from_boxes` no cells lies beyond the last block of the first axis.
  [[nodiscard]] Point position_of(int rank) const;
  [[nodiscard]] int rank_at(const Point& position) const;
  /// The global index at which the `block`-th block along `axis` begins; one past the last gives the extent.
  [[nodiscard]] Index cut(int axis, Index block) const;
  /// How many of the blocks along `axis` have cells.
  [[nodiscard]] Index filled_blocks(int axis) const;
  /// The rank's cells, in global indices.
  [[nodiscard]] Box block_of(int rank) const;
  /// The area of all cuts, in cell faces.
  [[nodiscard]] double surface() const;

 private:
  template <class T>
  using Table = std::shared_ptr<const std::vector<T>>;

  Decomposition() = default;
  void set_cuts(int axis, std::vector<Index> cuts);

  int dimensions_ = 0;
  int ranks_ = 0;
  Point extents_{1, 1, 1};
  Point blocks_{1, 1, 1};
  PerAxis<bool> periodic_;
  // Null where the even cuts and the C order serve:
  std::array<Table<Index>, max_dimensions> cuts_;
  Table<int> owners_;  // by block
  Table<int> owned_;   // by rank
};

}  // namespace halocline
