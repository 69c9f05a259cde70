// Work on the interior, while an exchange is in flight.

#include "support/grid_check.hpp"
#include "support/random_grid.hpp"

namespace halocline::test {
namespace {

/// What each cell's stencil reads, when the interior is updated during the exchange, against the same after it.
template <int Dim>
Index changed_by_overlap(const Grid<Dim>& grid, const HaloOptions& options, const Boundary<>& boundary = Boundary<>()) {
  const auto u = grid.template make_field<Index>("u");
  const auto sums = grid.template make_field<Index>("sums");
  const HaloShape& shape = grid.halo_shape();
  const Box field{.hi = grid.padded_block().extents()};
  const auto stencil = [&](const Point& cell) {
    Box reach{cell, {cell[0] + 1, cell[1] + 1, cell[2] + 1}};
    for (int axis = 0; axis < Dim; ++axis) {
      reach.lo[axis] -= shape.below(axis);
      reach.hi[axis] += shape.above(axis);
    }
    Index sum = 1;
    for_each_cell(intersect(reach, field), [&](const Point& other) {
      const int axes_moved = (other[0] != cell[0]) + (other[1] != cell[1]) + (other[2] != cell[2]);
      if (shape.corners || axes_moved <= 1) sum += u.data()[ravel(other, field.hi)];
    });
    return sum;
  };
  const auto add = [&](Index sign) {
    return [&, sign](auto... index) {
      const Point cell{static_cast<Index>(index)...};
      sums.data()[ravel(cell, field.hi)] += sign * stencil(cell);
    };
  };
  Halo halo(grid, u, options);
  GridCheck(grid).fill(u, 1);
  auto exchange = halo.start(with_boundary(u, boundary));
  Kokkos::parallel_for("interior", grid.interior(), add(+1));
  exchange.finish();
  for (const auto& part : grid.boundary()) Kokkos::parallel_for("boundary", part, add(+1));
  Kokkos::parallel_for("owned", grid.owned(), add(-1));
  return std::ranges::count_if(std::span(sums.data(), sums.span()), [](Index sum) { return sum != 0; }) +
         GridCheck(grid).wrong_after_exchange(u, 1, boundary);
}

template <int Dim>
void check_overlap() {
  for (int seed = 0; seed < 30; ++seed) {
    Dice dice(1000 * Dim + seed);
    const Grid<Dim> grid = any_grid<Dim>(dice).staggered(seed % 2 == 0 ? false : any_staggering(dice));
    Boundary<> boundary;
    for (int axis = 0; axis < Dim && grid.halo_shape().past_edges && seed >= 12; ++axis) {
      const Index width = grid.halo_shape().below(axis);
      const bool has_images =
          width == grid.halo_shape().above(axis) && width <= grid.decomposition().domain().extent(axis);
      boundary.set(axis, has_images ? Condition::mirror(-1) : Condition::zero_gradient());
    }
    for (const HaloOrder order : {HaloOrder::together, HaloOrder::shifts}) {
      for (const Transport transport : {Transport::window, Transport::message})
        EXPECT_EQ(changed_by_overlap(grid, {.transport = transport, .order = order}, boundary), 0) << "seed " << seed;
    }
  }
}

TEST(HaloProperties, WorkOnTheInteriorDuringAnExchangeChangesNoResult) {
  check_overlap<1>();
  check_overlap<2>();
  check_overlap<3>();
  for (int wraps = 0; wraps < 4; ++wraps) {  // and with room for an interior, whatever the seeds drew
    const Grid<2> grid(world(), {40, 9}, {.corners = true, .periodic = {wraps % 2 == 1, wraps >= 2}});
    EXPECT_EQ(changed_by_overlap(grid, {.order = HaloOrder::shifts}), 0);
  }
}

}  // namespace
}  // namespace halocline::test
