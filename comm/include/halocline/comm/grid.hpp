#pragma once

#include <array>
#include <string>
#include <type_traits>
#include <vector>

#include <Kokkos_Core.hpp>

#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/detail/pages.hpp>
#include <halocline/mpi_models/halo_geometry.hpp>

namespace halocline {

struct GridOptions {
  PerAxis<Index> halo_width = 1;  ///< May exceed a neighbour's block.
  bool corners = false;           ///< Exchange edges and corners too, not only faces.
  PerAxis<bool> periodic = false;
  PerAxis<Index> blocks = 0;      ///< Blocks along each axis, one a rank; 0 leaves the choice to the grid.
  bool ghosts_past_edges = true;  ///< Fields have ghosts, for boundary values, also where no cell lies beyond.
};

/// A structured grid, cut into a block for each rank. Local indices count from a field's first ghost cell.
/// Nothing here communicates.
template <int Dim>
  requires(Dim >= 1 && Dim <= max_dimensions)
class Grid {
 public:
  template <class T>
  using DataType = std::conditional_t<Dim == 1, T*, std::conditional_t<Dim == 2, T**, T***>>;

  Grid(Communicator communicator, const std::array<Index, Dim>& extents, const GridOptions& options = {})
      : communicator_(std::move(communicator)),
        decomposition_(extents, communicator_.size(), options.periodic, options.blocks),
        shape_{.width = options.halo_width, .corners = options.corners, .past_edges = options.ghosts_past_edges} {
    check_shape(decomposition_, shape_);
  }

  [[nodiscard]] const Communicator& communicator() const { return communicator_; }
  [[nodiscard]] const Decomposition& decomposition() const { return decomposition_; }
  [[nodiscard]] const HaloShape& halo_shape() const { return shape_; }

  /// This rank's cells, in global indices.
  [[nodiscard]] Box block() const { return decomposition_.block_of(communicator_.rank()); }
  /// The cells that a field holds, in global indices. Its `lo` is the global index of local index 0.
  [[nodiscard]] Box padded_block() const {
    return halocline::padded_block(decomposition_, communicator_.rank(), shape_);
  }

  /// A View of zeros for the block and its ghosts, first touched by the threads of `space`.
  template <class T, class ExecutionSpace = Kokkos::DefaultHostExecutionSpace>
  [[nodiscard]] auto make_field(const std::string& label, const ExecutionSpace& space = {}) const {
    using View = Kokkos::View<DataType<T>, Kokkos::LayoutRight, Kokkos::HostSpace>;
    Kokkos::LayoutRight layout;
    for (int axis = 0; axis < Dim; ++axis) layout.dimension[axis] = padded_block().extent(axis);
    const View field(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), layout);
    T* const data = field.data();
    detail::prefer_huge_pages(data, field.span() * sizeof(T));
    Kokkos::parallel_for(
        "halocline::grid::first_touch",
        Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<Index>>(space, 0, static_cast<Index>(field.span())),
        KOKKOS_LAMBDA(Index i) { data[i] = T{}; });
    return field;
  }

  /// A Kokkos policy over the rank's own cells.
  template <class ExecutionSpace = Kokkos::DefaultHostExecutionSpace>
  [[nodiscard]] auto owned(const ExecutionSpace& space = {}) const {
    return policy(space, block());
  }

  /// A policy over the own cells that lie beyond a halo's width from any other rank's: those to update during an
  /// exchange.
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
  [[nodiscard]] Box interior_box() const {
    return independent_part(decomposition_, communicator_.rank(), block(), shape_.width);
  }

  template <class ExecutionSpace>
  [[nodiscard]] auto policy(const ExecutionSpace& space, const Box& global) const {
    const Box box = relative_to(global, padded_block().lo);
    if constexpr (Dim == 1) {
      return Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<Index>>(space, box.lo[0], box.hi[0]);
    } else {
      using Order = Kokkos::Rank<Dim, Kokkos::Iterate::Right, Kokkos::Iterate::Right>;
      using Policy = Kokkos::MDRangePolicy<ExecutionSpace, Order, Kokkos::IndexType<Index>>;
      typename Policy::point_type lo;
      typename Policy::point_type hi;
      typename Policy::tile_type tile;  // whole rows, which vectorise
      for (int axis = 0; axis < Dim; ++axis) {
        lo[axis] = box.lo[axis];
        hi[axis] = box.hi[axis];
        tile[axis] = axis == Dim - 1 ? std::max<Index>(box.extent(axis), 1) : 2;
      }
      return Policy(space, lo, hi, tile);
    }
  }

  Communicator communicator_;
  Decomposition decomposition_;
  HaloShape shape_;
};

}  // namespace halocline
