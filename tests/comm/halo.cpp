#include <halocline/comm/halo.hpp>

#include "support/allocations.hpp"
#include "support/helpers.hpp"
#include "support/labels.hpp"
#include "support/world.hpp"

namespace halocline::test {
namespace {

using testing::HasSubstr;

/// Exchanges twice, with different values, and counts the elements that are not as they should be.
template <class T, class Layout = Kokkos::LayoutRight, int Dim>
Index wrong_cells(const Grid<Dim>& grid, const HaloOptions& options = {}) {
  const Box padded = grid.padded_block();
  Layout layout;
  for (int axis = 0; axis < Dim; ++axis) layout.dimension[axis] = padded.extent(axis);
  const Kokkos::View<typename Grid<Dim>::template DataType<T>, Layout, Kokkos::HostSpace> field("field", layout);
  const auto at = [&](const Point& cell) -> T& {
    return field.access(cell[0] - padded.lo[0], cell[1] - padded.lo[1], cell[2] - padded.lo[2]);
  };
  const auto untouched = static_cast<T>(-1 - grid.communicator().rank());

  Halo halo(grid, field, options);
  Index wrong = 0;
  for (const Index offset : {1, 5}) {
    for_each_cell(padded, [&](const Point& cell) {
      at(cell) = contains(grid.block(), cell) ? static_cast<T>(ravel(cell, grid.decomposition().domain().hi) + offset)
                                              : untouched;
    });
    halo.start(field).finish();
    for_each_cell(padded, [&](const Point& cell) {
      const auto source = source_of(grid.decomposition(), grid.block(), grid.halo_shape().corners, cell);
      wrong += at(cell) == (source ? static_cast<T>(*source + offset) : untouched) ? 0 : 1;
    });
  }
  return wrong;
}

template <int Dim>
void check_random_grids() {
  for (int seed = 0; seed < 24; ++seed) {
    Dice dice(100 * Dim + seed);
    std::array<Index, Dim> extents{};
    for (Index& extent : extents) extent = dice.between(1, dice.coin() ? 4 : 19);
    GridOptions options{.halo_width = {dice.between(0, 7), dice.between(1, 3), dice.between(1, 3)},
                        .corners = dice.coin(),
                        .periodic = {dice.coin(), dice.coin(), dice.coin()}};
    options.ghosts_past_edges = seed % 5 != 0;
    if (dice.coin()) options.blocks[dice.below(Dim)] = world().size();
    const int first_node = 1 + dice.below(world().size());
    const bool split = seed % 4 == 0 && first_node < world().size();
    const Grid<Dim> grid(
        split ? world().with_emulated_nodes(std::vector{first_node, world().size() - first_node}) : world(), extents,
        options);
    const HaloOptions how{.transport = dice.below(3) == 0 ? Transport::message : Transport::window,
                          .order = dice.below(3) == 0 ? HaloOrder::shifts : HaloOrder::together};
    const std::array checks{wrong_cells<double, Kokkos::LayoutRight, Dim>, wrong_cells<float, Kokkos::LayoutLeft, Dim>,
                            wrong_cells<std::int8_t, Kokkos::LayoutRight, Dim>};
    EXPECT_EQ(checks[seed % 3](grid, how), 0) << "seed " << seed;
  }
}

TEST(Halo, EachGhostHoldsItsOwnersValueIn1D) { check_random_grids<1>(); }
TEST(Halo, EachGhostHoldsItsOwnersValueIn2D) { check_random_grids<2>(); }
TEST(Halo, EachGhostHoldsItsOwnersValueIn3D) { check_random_grids<3>(); }

TEST(Halo, OneCellEach) {
  EXPECT_EQ(wrong_cells<double>(Grid<2>(world(), {world().size(), 1}, {.corners = true, .periodic = true})), 0);
}

TEST(Halo, OnlyRankZeroHasCells) {
  EXPECT_EQ(wrong_cells<double>(Grid<2>(world(), {1, 5}, {.periodic = true, .blocks = {world().size(), 1}})), 0);
}

TEST(Halo, WiderThanTheWholeGrid) {
  EXPECT_EQ(wrong_cells<double>(Grid<2>(world(), {5, 3}, {.halo_width = 12, .corners = true, .periodic = true})), 0);
}

TEST(Halo, LargeFacesArePackedByTheThreads) {
  const auto labels = labels_during([] {
    EXPECT_EQ(wrong_cells<double>(Grid<2>(world(), {6, 20'001}, {.periodic = true, .blocks = {world().size(), 1}})), 0);
    EXPECT_EQ(wrong_cells<double>(Grid<3>(world(), {41, 43, 12},
                                          {.halo_width = 2, .periodic = true, .blocks = {1, 1, world().size()}})),
              0);
  });
  if (Kokkos::DefaultHostExecutionSpace().concurrency() == 1) GTEST_SKIP() << "one thread";
  EXPECT_THAT(labels, testing::IsSupersetOf(
                          {"halocline::halo::first_touch", "halocline::halo::pack", "halocline::halo::unpack"}));
}

TEST(Halo, AStepAllocatesNothing) {
  for (const Transport transport : {Transport::window, Transport::message}) {
    const Grid<2> grid(world(), {12, 60'000}, {.corners = true, .periodic = true, .blocks = {world().size(), 1}});
    const auto u = grid.make_field<double>("u");
    Halo halo(grid, u, {.transport = transport});
    halo.exchange(u);
    const long before = allocations();
    for (int step = 0; step < 5; ++step) halo.start(u).finish();
    EXPECT_EQ(allocations(), before);
  }
}

TEST(Halo, AStepWaitsOnlyForNeighbours) {
  if (world().size() < 3) GTEST_SKIP() << "needs two ranks that are not neighbours";
  // The last rank starts only after rank 0 has finished, so any wider barrier would deadlock.
  const bool last = world().rank() == world().size() - 1;
  const Communicator ends = world().split(world().rank() == 0 || last ? 0 : 1);
  const Grid<1> grid(world(), {world().size()});
  const auto u = grid.make_field<int>("u");
  Halo halo(grid, u);
  u(1) = world().rank() + 1;
  if (last) ends.barrier();
  halo.exchange(u);
  if (world().rank() == 0) ends.barrier();
  EXPECT_EQ(u(0), world().rank());
}

TEST(Halo, MisuseIsNamed) {
  const Grid<2> grid(world(), {12, 12});
  const auto u = grid.make_field<double>("u");
  const Kokkos::View<double**, Kokkos::HostSpace> other("other", 3, 30);
  EXPECT_THAT(message_of([&] { Halo(grid, world().rank() == 0 ? other : decltype(other)(u)); }),
              HasSubstr("rank 0 has a field of 3x30"));
  Halo halo(grid, u);
  EXPECT_THAT(message_of<Error>([&] { halo.exchange(other); }), HasSubstr("3x30"));
  auto exchange = halo.start(u);
  EXPECT_THAT(message_of<Error>([&] { halo.exchange(u); }), HasSubstr("started twice"));
  exchange.finish();
  EXPECT_THAT(message_of<Error>([&] { exchange.finish(); }), HasSubstr("finished twice"));
}

TEST(Grid, InteriorAndBoundaryCoverTheBlockAndTheInteriorNeedsNoOtherRank) {
  for (const Index side : {2, 17}) {
    const Grid<2> grid(world(), {side, side}, {.halo_width = 2, .periodic = {true, false}});
    const auto visits = grid.make_field<int>("visits");
    const auto visit = [=](Index i, Index j) { ++visits(i, j); };
    Kokkos::parallel_for("interior", grid.interior(), visit);
    const Box padded = grid.padded_block();
    const auto visits_at = [&](const Point& cell) { return visits(cell[0] - padded.lo[0], cell[1] - padded.lo[1]); };
    const auto phases = halo_phases(grid.decomposition(), world().rank(), grid.halo_shape());
    for (const Neighbour& peer : phases[0]) {
      for (const Box& ghosts : peer.receives) {
        for_each_cell(peer.rank == world().rank() ? Box{} : grow(ghosts, 2, grid.block()), [&](const Point& cell) {
          const bool in_line =
              contains(ghosts, {ghosts.lo[0], cell[1], 0}) || contains(ghosts, {cell[0], ghosts.lo[1], 0});
          EXPECT_FALSE(in_line && visits_at(cell) > 0);
        });
      }
    }
    for (const auto& policy : grid.boundary()) Kokkos::parallel_for("boundary", policy, visit);
    Kokkos::parallel_for("owned", grid.owned(), visit);
    for_each_cell(padded, [&](const Point& cell) { EXPECT_EQ(visits_at(cell), contains(grid.block(), cell) ? 2 : 0); });
  }
}

}  // namespace
}  // namespace halocline::test
