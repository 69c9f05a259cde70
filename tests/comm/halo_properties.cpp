// Seeded grids, fields, transports and nodes, on the host and on a device.

#include <thread>

#include <halocline/comm/reproducible_sum.hpp>

#include "support/grid_check.hpp"
#include "support/random_grid.hpp"

namespace halocline::test {
namespace {

template <int Dim>
void check_random_grids() {
  for (int seed = 0; seed < 60; ++seed) {
    Dice dice(100 * Dim + seed);
    const Grid<Dim> grid = any_grid<Dim>(dice).staggered(seed % 4 < 2 ? false : any_staggering(dice));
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
    const Twin twin(u);
    Halo halo(grid, twin.field(), options);
    twin.upload();
    std::this_thread::sleep_for(std::chrono::milliseconds(2 * permutation(dice, world().size())[world().rank()]));
    halo.accumulate(instance(), Reduction::sum, twin.field());
    Halo(grid, u, options).accumulate(Reduction::sum, u);
    const std::vector on_host(u.data(), u.data() + u.span());
    twin.download();
    EXPECT_TRUE(std::equal(on_host.begin(), on_host.end(), u.data())) << "seed " << seed;
    // A sum of the values' last bits.
    const double bits = reproducible_sum(world(), "bits", grid.owned(), [=](Index i, Index j) {
      return std::bit_cast<std::uint64_t>(u(i, j)) % 1'000'003;
    });
    if (!first) first = bits;
    EXPECT_EQ(bits, *first) << "seed " << seed;
  }
}

/// It needs all that a Ghost has, and gives whole numbers.
struct OfEverything {
  KOKKOS_INLINE_FUNCTION double operator()(const Ghost<double>& ghost) const {
    return ghost.edge - 2 * ghost.mirrored + 3.0 * ghost.component + 5.0 * ghost.axis +
           (ghost.side == Side::upper ? 7 : 0) +
           static_cast<double>(11 * ghost.layer + 13 * ghost.index[0] + 17 * ghost.index[1] + 19 * ghost.index[2]);
  }
};

using AnyBoundary = Boundary<OfEverything>;

/// For a field of two components. It has a condition that reads images only where every rank has them.
template <int Dim>
AnyBoundary any_boundary(Dice& dice, const Grid<Dim>& grid) {
  const std::array conditions{
      Condition{},          Condition::value(5), Condition::value({-3, 4}),  Condition::zero_gradient(),
      Condition::functor(), Condition::mirror(), Condition::mirror({1, -1}), Condition::mirror(-1)};
  const HaloShape& shape = grid.halo_shape();
  AnyBoundary boundary(OfEverything{});
  for (int axis = 0; axis < Dim; ++axis) {
    for (const Side side : {Side::lower, Side::upper}) {
      const Index width = side == Side::lower ? shape.below(axis) : shape.above(axis);
      const bool has_images = width == std::min(shape.below(axis), shape.above(axis));
      const int choices = !shape.past_edges                                    ? 1
                          : !has_images                                        ? 4
                          : width > grid.decomposition().domain().extent(axis) ? 5
                                                                               : 8;
      boundary.set(axis, side, conditions.at(dice.below(choices)));
    }
  }
  return boundary;
}

/// One plan for fields of any staggerings, of which each step takes some, in any order and to any depth.
template <int Dim>
void check_random_steps(int seed) {
  Dice dice(10'000 * Dim + seed);
  const Grid<Dim> cells = any_grid<Dim>(dice);
  using OwnTwin = Twin<decltype(own_view<double, LayoutLeft, Dim, 0, 1>(cells))>;
  std::vector<Grid<Dim>> grids;
  std::vector<OwnTwin> twins;
  std::vector<typename OwnTwin::View> views;
  for (int count = 1 + dice.below(4); count > 0; --count) {
    grids.push_back(cells.staggered(any_staggering(dice)));
    views.push_back(twins.emplace_back(own_view<double, LayoutLeft, Dim, 0, 1>(grids.back(), {}, {2})).field());
  }
  const Twin flag(own_view<std::int8_t, LayoutRight>(cells));
  const HaloOptions options = any_options(dice);
  Halo halo(cells, std::tuple(flag.field(), views), options);

  Index widest = 0;
  for (int axis = 0; axis < Dim; ++axis)
    widest = std::max({widest, cells.halo_shape().below(axis), cells.halo_shape().above(axis)});
  for (int step = 0; step < 4; ++step) {
    const Depth depth{dice.coin() ? PerAxis<Index>(widest)
                                  : PerAxis{dice.between(0, widest), dice.between(0, widest), widest}};
    std::vector<int> chosen = permutation(dice, static_cast<int>(twins.size()));
    chosen.resize(dice.between(0, std::ssize(chosen)));
    std::vector<Bounded<typename OwnTwin::View, AnyBoundary>> fields;
    for (const int i : chosen) fields.push_back(with_boundary(views[i], any_boundary(dice, grids[i])));
    for (std::size_t i = 0; i < twins.size(); ++i) GridCheck(grids[i]).fill(twins[i], step);
    GridCheck(cells).fill(flag, step);

    const Transfers before = all_transfers(halo.traffic());
    halo.start(instance(), depth, flag.field(), fields).finish();
    EXPECT_LE(all_transfers(halo.traffic()).messages - before.messages, halo.connections().size());
    Index wrong = GridCheck(cells, depth).wrong_after_exchange(flag, step);
    for (int i = 0; i < std::ssize(twins); ++i) {
      const auto place = std::ranges::find(chosen, i) - chosen.begin();
      const GridCheck check(grids[i], depth);
      wrong += place < std::ssize(chosen) ? check.wrong_after_exchange(twins[i], step, fields[place].boundary)
                                          : check.changed(twins[i], step);
    }
    EXPECT_EQ(wrong, 0) << Dim << "D, seed " << seed << ", step " << step;
  }
}

TEST(HaloProperties, AnyStaggeringsSubsetsDepthsAndBoundariesShareOnePlan) {
  for (int seed = 0; seed < 50; ++seed) {
    check_random_steps<1>(seed);
    check_random_steps<2>(seed);
    check_random_steps<3>(seed);
  }
}

TEST(HaloProperties, LongWallsWithSeveralIndicesOfComponents) {
  const Grid<2> grid(world(), {3, 1500}, {.halo_width = 2, .corners = true, .blocks = {world().size(), 1}});
  const Twin first(components_first(own_view<double, LayoutRight>(grid, std::array<Index, 2>{2, 3})));
  const Twin last(own_view<double, LayoutLeft, 2, 0, 2>(grid.nodes(), {}, {3, 2}));
  const AnyBoundary boundary = AnyBoundary(OfEverything{}).set(1, Side::upper, Condition::value({1, 2, 3, 4, 5, 6}));
  GridCheck(grid).fill(first, 0);
  GridCheck(grid.nodes()).fill(last, 0);
  Halo(grid, first.field(), last.field())
      .exchange(instance(), with_boundary(first.field(), boundary), with_boundary(last.field(), boundary));
  EXPECT_EQ(GridCheck(grid).wrong_after_exchange(first, 0, boundary), 0);
  EXPECT_EQ(GridCheck(grid.nodes()).wrong_after_exchange(last, 0, boundary), 0);
}

TEST(HaloProperties, EachPointHasOneOwner) {
  for (int seed = 0; seed < 30; ++seed) {
    Dice dice(seed);
    const Grid<3> grid = any_grid<3>(dice).staggered(any_staggering(dice));
    Index points = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const bool one_more = grid.halo_shape().staggered[axis] && !grid.decomposition().periodic(axis);
      points *= grid.decomposition().domain().extent(axis) + (one_more ? 1 : 0);
    }
    EXPECT_EQ(world().all_reduce(grid.block().cells(), Reduction::sum), points) << "seed " << seed;
  }
}

}  // namespace
}  // namespace halocline::test
