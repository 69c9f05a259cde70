#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <string>
#include <type_traits>
#include <vector>

#include <Kokkos_Core.hpp>

#include <halocline/comm/any_grid.hpp>

#include "detail/grid_geometry.hpp"
#include "detail/make_field.hpp"

namespace halocline {

/// A structured grid, cut into a block for each rank. Local indices count from a field's first ghost cell.
///
/// `Layout` is that of the fields that it makes, and the order in which its policies iterate. A Halo takes Views of any
/// layout. Only `from_own_block` communicates.
template <int Dim, class Layout = Kokkos::LayoutRight>
  requires(Dim >= 1 && Dim <= max_dimensions)
class Grid : public AnyGrid {
 public:
  template <class Cell>
  using DataType = typename detail::WithAxes<Cell, Dim>::Type;

  Grid(const Communicator& communicator, const std::array<Index, Dim>& extents, const GridOptions& options = {})
      : AnyGrid(communicator, std::span<const Index>(extents), options) {}

  Grid(Communicator communicator, Decomposition decomposition, const HaloShape& shape)
      : Grid(AnyGrid(std::move(communicator), std::move(decomposition), shape)) {}

  explicit Grid(AnyGrid grid) : AnyGrid(std::move(grid)) { detail::check_dimensions(dimensions(), Dim); }

  // As an AnyGrid's:
  [[nodiscard]] static Grid from_own_block(const Communicator& communicator, const std::array<Index, Dim>& lo,
                                           const std::array<Index, Dim>& hi, const GridOptions& options = {}) {
    return Grid(AnyGrid::from_own_block(communicator, lo, hi, options));
  }
  [[nodiscard]] Grid staggered(const PerAxis<bool>& axes) const { return Grid(AnyGrid::staggered(axes)); }

  /// For the faces that are crossed along `axis`. Those of faces are edges.
  [[nodiscard]] Grid faces(int axis) const {
    if (axis < 0 || axis >= Dim) throw InputError("the grid has no axis " + std::to_string(axis));
    PerAxis<bool> axes = halo_shape().staggered;
    axes[axis] = true;
    return staggered(axes);
  }
  /// For the cells' corners.
  [[nodiscard]] Grid nodes() const { return staggered(true); }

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
    return policy(space, interior_block());
  }

  /// Policies over the other own cells, each cell once.
  template <class ExecutionSpace = Kokkos::DefaultHostExecutionSpace>
  [[nodiscard]] auto boundary(const ExecutionSpace& space = {}) const {
    std::vector<decltype(owned(space))> policies;
    for (const Box& box : subtract(block(), interior_block())) policies.push_back(policy(space, box));
    return policies;
  }

 private:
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
};

}  // namespace halocline
