#pragma once

#include <span>

#include <halocline/comm/communicator.hpp>
#include <halocline/comm/grid_options.hpp>

namespace halocline {

/// All of a Grid that needs no Kokkos: who has which cells, in 1 to 3 dimensions. Only `from_own_block` communicates.
class AnyGrid {
 public:
  AnyGrid(const Communicator& communicator, std::span<const Index> extents, const GridOptions& options = {});
  AnyGrid(Communicator communicator, Decomposition decomposition, const HaloShape& shape);

  /// For a program that has cut its grid already: this rank has the cells from `lo` up to, but not including, `hi`.
  /// Ranks may lie in any order, and some may have no cells. Collective.
  [[nodiscard]] static AnyGrid from_own_block(const Communicator& communicator, std::span<const Index> lo,
                                              std::span<const Index> hi, const GridOptions& options = {});

  [[nodiscard]] const Communicator& communicator() const { return communicator_; }
  [[nodiscard]] const Decomposition& decomposition() const { return decomposition_; }
  [[nodiscard]] const HaloShape& halo_shape() const { return shape_; }
  [[nodiscard]] int dimensions() const { return decomposition_.dimensions(); }

  /// The same blocks, for points that lie between the cells along these axes. Its fields have one more index along
  /// each: that of a point which this rank shares with the next. The next owns it, and here it is a ghost.
  [[nodiscard]] AnyGrid staggered(const PerAxis<bool>& axes) const;

  // In global indices:
  /// This rank's cells or points.
  [[nodiscard]] Box block() const { return owned_points(decomposition_, communicator_.rank(), shape_); }
  /// The cells that a field holds. Its `lo` is the global index of local index 0.
  [[nodiscard]] Box padded_block() const {
    return halocline::padded_block(decomposition_, communicator_.rank(), shape_);
  }
  /// The own cells that lie beyond a halo's width from every ghost that an exchange fills.
  [[nodiscard]] Box interior_block() const { return interior_of(decomposition_, communicator_.rank(), shape_); }
  /// All ranks' cells or points.
  [[nodiscard]] Box domain() const;

  /// Collective. Throws InputError unless all ranks have the same grid.
  void check_agreed() const;

 private:
  Communicator communicator_;
  Decomposition decomposition_;
  HaloShape shape_;
};

}  // namespace halocline
