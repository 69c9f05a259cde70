// Grids, index lists and sums.

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <halocline/comm/array_sum.hpp>
#include <halocline/comm/grid_arrays.hpp>

#include "buffers.hpp"

namespace halocline::python {
namespace {

template <class T>
using ThreeOf = std::array<T, max_dimensions>;
using Ids = nb::ndarray<const Index, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
PerAxis<T> per_axis(const ThreeOf<T>& values) {
  return {values[0], values[1], values[2]};
}

void make_options(GridOptions* options, const Point& lower_width, const Point& upper_width, bool corners,
                  const ThreeOf<bool>& periodic, const Point& blocks, const BlockSizes& block_sizes,
                  bool ghosts_past_edges, bool node_aware, bool cut_last_axis_first) {
  new (options) GridOptions{.corners = corners,
                            .periodic = per_axis(periodic),
                            .blocks = per_axis(blocks),
                            .ghosts_past_edges = ghosts_past_edges,
                            .lower_width = per_axis(lower_width),
                            .upper_width = per_axis(upper_width),
                            .block_sizes = block_sizes,
                            .node_aware = node_aware,
                            .cut_last_axis_first = cut_last_axis_first};
}

AnyGrid cut_grid(const Communicator& communicator, const std::vector<Index>& extents, const GridOptions& options) {
  std::optional<AnyGrid> grid;
  communicator.agree([&] { grid.emplace(communicator, extents, options); });
  grid->check_agreed();
  return *grid;
}

AnyGrid join_blocks(const Communicator& communicator, const std::vector<Index>& lo, const std::vector<Index>& hi,
                    const GridOptions& options) {
  const AnyGrid grid = AnyGrid::from_own_block(communicator, lo, hi, options);
  grid.check_agreed();
  return grid;
}

template <Box (AnyGrid::*Which)() const>
std::pair<Point, Point> corners_of(const AnyGrid& grid) {
  const Box box = (grid.*Which)();
  return {box.lo, box.hi};
}

double sum_together(const Communicator& communicator, nb::handle terms) {
  Buffers buffers;
  ExactSum own;
  convert_together(communicator, [&] {
    buffers.add(terms, Buffers::Access::read);
    const nb::gil_scoped_release unlocked;
    own = exact_sum_of(buffers.arrays()[0]);
  });
  const nb::gil_scoped_release unlocked;
  return communicator.sum(own);
}

}  // namespace

void bind_cells(nb::module_& module) {
  nb::class_<GridOptions>(module, "GridOptions").def("__init__", make_options);
  nb::class_<AnyGrid>(module, "Grid")
      .def_static("cut", cut_grid, Unlocked())
      .def_static("join", join_blocks, Unlocked())
      .def("staggered", [](const AnyGrid& self, const ThreeOf<bool>& axes) { return self.staggered(per_axis(axes)); })
      .def_prop_ro("communicator", [](const AnyGrid& self) { return self.communicator(); })
      .def_prop_ro("dimensions", &AnyGrid::dimensions)
      .def_prop_ro("blocks", [](const AnyGrid& self) { return self.decomposition().blocks(); })
      .def_prop_ro("block", corners_of<&AnyGrid::block>)
      .def_prop_ro("padded_block", corners_of<&AnyGrid::padded_block>)
      .def_prop_ro("interior_block", corners_of<&AnyGrid::interior_block>)
      .def_prop_ro("domain", corners_of<&AnyGrid::domain>)
      .def_prop_ro("boundary_blocks", [](const AnyGrid& self) {
        std::vector<std::pair<Point, Point>> parts;
        for (const Box& box : subtract(self.block(), self.interior_block())) parts.emplace_back(box.lo, box.hi);
        return parts;
      });
  nb::class_<IndexLists>(module, "IndexLists")
      .def("__init__",
           [](IndexLists* self, const Communicator& communicator, const Ids& owned, const Ids& needed) {
             const nb::gil_scoped_release unlocked;
             new (self) IndexLists(communicator, {owned.data(), owned.size()}, {needed.data(), needed.size()});
           })
      .def_prop_ro("communicator", [](const IndexLists& self) { return self.communicator(); })
      .def("find", &IndexLists::find);
  module.def("exact_sum", sum_together, "communicator"_a, "terms"_a.none());
}

}  // namespace halocline::python
