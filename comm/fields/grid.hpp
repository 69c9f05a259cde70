#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <string>
#include <type_traits>
#include <vector>

#include <Kokkos_Core.hpp>

#include <halocline/comm/communicator.hpp>
#include <halocline/comm/grid_options.hpp>

#include "detail/grid_geometry.hpp"
#include "detail/make_field.hpp"

namespace halocline {

/// A structured grid, cut into a block for each rank. Local indices count from a field's first ghost cell.
///
/// `Layout` is that of the fields that it makes, and the order in which its policies iterate. A Halo takes Views of any
/// layout. Only `from_own_block` communicates.
template <int Dim, class Layout = Kokkos::LayoutRight>
  requires(Dim >= 1 && Dim <= max_dimensions)
class Grid {
 public:
  template <class Cell>
  using DataType = typename detail::WithAxes<Cell, Dim>::Type;

  Grid(const Communicator& communicator, const std::array<Index, Dim>& extents, const GridOptions& options = {})
      : Grid(communicator, detail::decompose(communicator, extents, options), detail::shape_of(options)) {}

  Grid(Communicator communicator, Decomposition decomposition, const HaloShape& shape)
      : communicator_(std::move(communicator)), decomposition_(std::move(decomposition)), shape_(shape) {
    detail::check_grid(communicator_, decomposition_, shape_, Dim);
  }

  /// For a program that has cut its grid already: this rank has the cells from `lo` up to, but not including, `hi`.
  /// Ranks may lie in any order, and some may have no cells. Collective.
  [[nodiscard]] static Grid from_own_block(const Communicator& communicator, const std::array<Index, Dim>& lo,
                                           const std::array<Index, Dim>& hi, const GridOptions& options = {}) {
    return {communicator, detail::gather_blocks(communicator, lo, hi, options), detail::shape_of(options)};
  }

  [[nodiscard]] const Communicator& communicator() const { return communicator_; }
  [[nodiscard]] const Decomposition& decomposition() const { return decomposition_; }
  [[nodiscard]] const HaloShape& halo_shape() const { return shape_; }

  /// The same blocks, for points that lie between the cells along these axes. Its fields have one more index along
  /// each: that of a point which this rank shares with the next. The next owns it, and here it is a ghost.
  [[nodiscard]] Grid staggered(const PerAxis<bool>& axes) const {
    Grid grid = *this;
    grid.shape_.staggered = axes;
    return grid;
  }
  /// For the faces that are crossed along `axis`. Those of faces are edges.
  [[nodiscard]] Grid faces(int axis) const {
    if (axis < 0 || axis >= Dim) throw InputError("the grid has no axis " + std::to_string(axis));
    PerAxis<bool> axes = shape_.staggered;
    axes[axis] = true;
    return staggered(axes);
  }
  /// For the cells' corners.
  [[nodiscard]] Grid nodes() const { return staggered(true); }

  /// This rank's cells or points, in global indices.
  [[nodiscard]] Box block() const { return owned_points(decomposition_, communicator_.rank(), shape_); }
  /// The cells that a field holds, in global indices. Its `lo` is the global index of local index 0.
  [[nodiscard]] Box padded_block() const {
    return halocline::padded_block(decomposition_, communicator_.rank(), shape_);
  }

  /// A View of zeros for the block and its ghosts, in the memory of `space`: an execution space instance, whose threads
  /// first touch it, or a memory space. `Cell` is a scalar, or an array of them such as double[3].
  template <class Cell, detail::FieldSpace Space = Kokkos::DefaultHostExecutionSpace>
  [[nodiscard]] auto make_field(const std::string& label, const Space& space = {}) const {
    return detail::make_field<Cell, Layout>(space, label, field_extents());
  }

  /// The same with a last index for `components`.
  template <class Scalar, detail::FieldSpace Space = Kokkos::DefaultHostExecutionSpace>
  [[nodiscard]] auto make_field(const std::string& label, std::integral auto components,
                                const Space& space = {}) const {
    return detail::make_field<Scalar, Layout>(space, label, field_extents(static_cast<Index>(components)));
  }

  /// A Kokkos policy over the rank's own cells.
  template <class ExecutionSpace = Kokkos::DefaultHostExecutionSpace>
  [[nodiscard]] auto owned(const ExecutionSpace& space = {}) const {
    return policy(space, block());
  }

  /// A policy over the own cells that lie beyond a halo's width from every ghost that an exchange fills: those to
  /// update while it is in flight.
  template <class ExecutionSpace = Kokkos::DefaultHostExecutionSpace>
  [[nodiscard]] auto interior(const ExecutionSpace& space = {}) const {
    return policy(space, interior_box());
  }

  /// Policies over the other own cells, each cell once.
  template <class ExecutionSpace = Kokkos::DefaultHostExecutionSpace>
  [[nodiscard]] auto boundary(const ExecutionSpace& space = {}) const {
    std::vector<decltype(owned(space))> policies;
    for (const Box& box : subtract(block(), interior_box())) policies.push_back(policy(space, box));
    return policies;
  }

 private:
  [[nodiscard]] Box interior_box() const { return interior_of(decomposition_, communicator_.rank(), shape_); }

  template <class... More>
  [[nodiscard]] auto field_extents(More... more) const {
    std::array<Index, Dim + sizeof...(More)> extents{};
    std::copy_n(padded_block().extents().begin(), Dim, extents.begin());
    ((extents.back() = more), ...);
    return extents;
  }

  template <class ExecutionSpace>
  [[nodiscard]] auto policy(const ExecutionSpace& space, const Box& global) const {
    const Box box = relative_to(global, padded_block().lo);
    if constexpr (Dim == 1) {
      return Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<Index>>(space, box.lo[0], box.hi[0]);
    } else {
      constexpr bool left = std::is_same_v<Layout, Kokkos::LayoutLeft>;
      constexpr Kokkos::Iterate order = left ? Kokkos::Iterate::Left : Kokkos::Iterate::Right;
      using Policy = Kokkos::MDRangePolicy<ExecutionSpace, Kokkos::Rank<Dim, order, order>, Kokkos::IndexType<Index>>;
      typename Policy::point_type lo;
      typename Policy::point_type hi;
      typename Policy::tile_type tile;
      const Point tiles =
          (detail::HostExecution<ExecutionSpace> ? detail::host_tile : detail::device_tile)(box, Dim, left);
      for (int axis = 0; axis < Dim; ++axis) {
        lo[axis] = box.lo[axis];
        hi[axis] = box.hi[axis];
        tile[axis] = tiles[axis];
      }
      return Policy(space, lo, hi, tile);
    }
  }

  Communicator communicator_;
  Decomposition decomposition_;
  HaloShape shape_;
};

}  // namespace halocline
