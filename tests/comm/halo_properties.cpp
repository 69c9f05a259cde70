// Seeded grids, fields, transports and nodes.

#include <thread>

#include <halocline/comm/reproducible_sum.hpp>

#include "support/grid_check.hpp"
#include "support/random_job.hpp"

namespace halocline::test {
namespace {

using Kokkos::LayoutLeft;
using Kokkos::LayoutRight;

template <int Dim>
Grid<Dim> any_grid(Dice& dice) {
  const Communicator ranks = any_nodes(dice);
  std::array<Index, Dim> extents{};
  for (Index& extent : extents) extent = dice.between(1, dice.coin() ? 4 : 33 / Dim);
  const auto widths = [&] { return PerAxis<Index>{dice.between(0, 5), dice.between(0, 3), dice.between(0, 2)}; };
  GridOptions options{.halo_width = widths(),
                      .corners = dice.coin(),
                      .periodic = {dice.coin(), dice.coin(), dice.coin()},
                      .ghosts_past_edges = dice.below(4) != 0};
  if (dice.below(3) == 0) options.lower_width = widths();
  if (dice.below(3) == 0) options.upper_width = widths();

  GridOptions cut = options;
  const int axis = dice.below(Dim);
  if (dice.below(3) == 0) cut.blocks[axis] = world().size();
  if (dice.below(3) == 0) {
    const Index blocks = Grid<Dim>(ranks, extents, cut).decomposition().blocks()[axis];
    cut.block_sizes.resize(Dim);
    cut.block_sizes[axis] = random_sizes(dice, extents[axis], blocks);
  }
  cut.node_aware = dice.coin();
  Grid<Dim> grid(ranks, extents, cut);
  if (dice.below(4) != 0) return grid;

  const Box own = grid.decomposition().block_of(permutation(dice, ranks.size())[ranks.rank()]);
  std::array<Index, Dim> lo{};
  std::array<Index, Dim> hi{};
  std::copy_n(own.lo.begin(), Dim, lo.begin());
  std::copy_n(own.hi.begin(), Dim, hi.begin());
  return Grid<Dim>::from_own_block(ranks, lo, hi, options);
}

/// A View of the user's own: `before`, the grid's extents, and `after`.
template <class T, class Layout, int Dim, std::size_t Before = 0, std::size_t After = 0>
auto own_view(const Grid<Dim>& grid, const std::array<Index, Before>& before = {},
              const std::array<Index, After>& after = {}) {
  std::array<Index, Before + Dim + After> extents{};
  const Point cells = grid.padded_block().extents();
  std::ranges::copy(after, std::copy_n(cells.begin(), Dim, std::ranges::copy(before, extents.begin()).out));
  using View = Kokkos::View<typename detail::WithAxes<T, extents.size()>::Type, Layout, Kokkos::HostSpace>;
  return std::apply([](auto... extent) { return View("own", static_cast<std::size_t>(extent)...); }, extents);
}

/// The middle one of the View's three last indices.
template <class View, std::size_t... Axes>
auto middle_of(const View& view, std::index_sequence<Axes...> /*axes*/) {
  return Kokkos::subview(view, (static_cast<void>(Axes), Kokkos::ALL)..., 1);
}

/// Calls check(fields...) with one of several sets.
template <int Dim, class Check>
Index with_any_fields(Dice& dice, const Grid<Dim>& grid, Check check) {
  const std::array<Index, 1> some{dice.between(1, 3)};
  switch (dice.below(4)) {
    case 0:
      return check(grid.template make_field<double>("scalar"));
    case 1:
      return check(own_view<float, LayoutLeft>(grid));
    case 2:
      return check(own_view<std::int8_t, LayoutLeft, Dim, 0>(grid, {}, some),
                   grid.template make_field<double>("vector", some[0]),
                   components_first(own_view<std::uint16_t, LayoutRight>(grid, some)));
    default:
      const auto whole = own_view<Index, LayoutRight, Dim, 0>(grid, {}, std::array<Index, 2>{some[0], 3});
      const Index wrong = check(middle_of(whole, std::make_index_sequence<Dim + 1>{}),
                                components_first(own_view<int, LayoutLeft>(grid, std::array<Index, 2>{2, some[0]})));
      Index touched = 0;
      for (std::size_t i = 0; i < whole.span(); ++i) touched += i % 3 != 1 && whole.data()[i] != 0 ? 1 : 0;
      return wrong + touched;
  }
}

template <int Dim>
void check_random_grids() {
  for (int seed = 0; seed < 40; ++seed) {
    Dice dice(100 * Dim + seed);
    const Grid<Dim> grid = any_grid<Dim>(dice);
    const HaloOptions options = any_options(dice);
    const Index wrong = with_any_fields(dice, grid, [&](const auto&... fields) {
      const GridCheck check(grid);
      return seed % 2 == 0 ? check.exchange(options, fields...) : check.accumulate(options, fields...);
    });
    EXPECT_EQ(wrong, 0) << "seed " << seed;
  }
}

TEST(HaloProperties, GhostsAndOwnersAreRightAndNothingElseChangesIn1D) { check_random_grids<1>(); }
TEST(HaloProperties, GhostsAndOwnersAreRightAndNothingElseChangesIn2D) { check_random_grids<2>(); }
TEST(HaloProperties, GhostsAndOwnersAreRightAndNothingElseChangesIn3D) { check_random_grids<3>(); }

TEST(HaloProperties, TheSameWhenThreadsShareLongRunsOrManyShortOnes) {
  const Grid<2, LayoutLeft> columns(world(), {9001, world().size()}, {.periodic = true, .blocks = {1, world().size()}});
  const Grid<2> rows(world(), {9001, world().size()}, {.periodic = true, .blocks = {1, world().size()}});
  EXPECT_EQ(GridCheck(columns).accumulate({}, columns.make_field<double>("u", 2), rows.make_field<int>("v")), 0);
}

TEST(HaloProperties, RanksMayDifferInLayout) {
  const Grid<2> grid(world(), {9, 8}, {.halo_width = 2, .corners = true, .periodic = true});
  const GridCheck check(grid);
  EXPECT_EQ(world().rank() % 2 == 0 ? check.exchange({}, own_view<int, LayoutRight>(grid))
                                    : check.exchange({}, own_view<int, LayoutLeft>(grid)),
            0);
}

TEST(HaloProperties, SumsHaveTheSameBitsWhateverTheTimingTransportAndOwners) {
  const Decomposition blocks(std::vector<Index>{7, 6}, world().size(), true);
  std::optional<double> first;
  for (int seed = 0; seed < 12; ++seed) {
    Dice dice(seed);
    const Grid<2> grid(any_nodes(dice), blocks.with_owners(permutation(dice, world().size())),
                       {.width = 5, .corners = true});
    const auto u = grid.make_field<double>("u");
    Dice values(static_cast<int>(ravel(grid.block().lo, {7, 6, 1})));
    for (std::size_t i = 0; i < u.span(); ++i) u.data()[i] = std::ldexp(values.unit() - 0.5, values.below(30));
    HaloOptions options = any_options(dice);
    options.order = HaloOrder::together;
    Halo halo(grid, u, options);
    std::this_thread::sleep_for(std::chrono::milliseconds(2 * permutation(dice, world().size())[world().rank()]));
    halo.accumulate(Reduction::sum, u);
    // A sum of the values' last bits.
    const double bits = reproducible_sum(world(), "bits", grid.owned(), [=](Index i, Index j) {
      return std::bit_cast<std::uint64_t>(u(i, j)) % 1'000'003;
    });
    if (!first) first = bits;
    EXPECT_EQ(bits, *first) << "seed " << seed;
  }
}

/// What each cell's stencil reads, when the interior is updated during the exchange, against the same after it.
template <int Dim>
Index changed_by_overlap(const Grid<Dim>& grid, const HaloOptions& options) {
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
  auto exchange = halo.start(u);
  Kokkos::parallel_for("interior", grid.interior(), add(+1));
  exchange.finish();
  for (const auto& part : grid.boundary()) Kokkos::parallel_for("boundary", part, add(+1));
  Kokkos::parallel_for("owned", grid.owned(), add(-1));
  return std::ranges::count_if(std::span(sums.data(), sums.span()), [](Index sum) { return sum != 0; }) +
         GridCheck(grid).wrong_after_exchange(u, 1);
}

template <int Dim>
void check_overlap() {
  for (int seed = 0; seed < 12; ++seed) {
    Dice dice(1000 * Dim + seed);
    const Grid<Dim> grid = any_grid<Dim>(dice);
    for (const HaloOrder order : {HaloOrder::together, HaloOrder::shifts}) {
      for (const Transport transport : {Transport::window, Transport::message})
        EXPECT_EQ(changed_by_overlap(grid, {.transport = transport, .order = order}), 0) << "seed " << seed;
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
