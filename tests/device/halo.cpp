// What only a device's halo has: its queue, its kernels, and its ways to MPI.

#include <halocline/comm/field_file.hpp>
#include <halocline/comm/reproducible_sum.hpp>

#include "support/allocations.hpp"
#include "support/grid_check.hpp"
#include "support/labels.hpp"
#include "support/random_grid.hpp"

namespace halocline::test {
namespace {

using testing::HasSubstr;

template <class Scalar>
struct SetTo {
  Kokkos::View<Scalar*, LayoutRight, TestedMemory> field;
  Scalar value;
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { field(i) = value; }
};

template <class View>
auto on_host(const View& view) {
  std::vector<typename View::value_type> values(view.span());
  copy_span(instance(1), Kokkos::View<typename View::value_type*, Kokkos::HostSpace>(values.data(), values.size()),
            view);
  instance(1).fence();
  return values;
}

TEST(DeviceHalo, FieldsAreMadeAsZerosInAnyMemory) {
  const auto by_memory = Grid<2>(world(), {5, 7}).make_field<float>("u", 3, TestedMemory());
  EXPECT_THAT(on_host(by_memory), testing::Each(0));
  const auto by_instance = IndexMap(world(), std::vector{world().rank()}, {}).make_field<int>("v", instance());
  static_assert(std::is_same_v<decltype(by_instance)::memory_space, TestedMemory>);
  instance().fence();
  EXPECT_THAT(on_host(by_instance), testing::ElementsAre(0));
}

TEST(DeviceHalo, FieldsGoToFilesAndComeBack) {
  const Grid<1> grid(world(), {40});
  const auto u = grid.make_field<double>("u", instance());
  const auto v = grid.make_field<double>("v", instance());
  Kokkos::parallel_for("set", grid.owned(instance()), SetTo<double>{u, 0.5 + world().rank()});
  const std::string path = world().broadcast("device-" + std::to_string(std::random_device()()) + ".npy");
  write_fields(grid, path, {u});
  read_fields(grid, path, {v});
  EXPECT_EQ(on_host(v), on_host(u));
  EXPECT_EQ(on_host(v)[1], 0.5 + world().rank());
  if (world().rank() == 0) std::filesystem::remove(path);
}

TEST(DeviceHalo, OneKernelPacksAndOneUnpacksWhateverTheFieldsAndNeighbours) {
  const Grid<3> grid(world(), {9, 8, 7}, {.halo_width = 2, .corners = true, .periodic = true});
  const auto u = grid.make_field<double>("u", instance());
  const std::vector more{grid.nodes().make_field<char>("v", instance()),
                         grid.faces(1).make_field<char>("w", instance())};
  Halo halo(instance(), grid, std::tie(u, more));
  using Labels = std::multiset<std::string>;
  const bool alone = world().size() == 1;
  EXPECT_EQ(labels_during([&] { halo.exchange(u, more); }),
            alone ? Labels{"halocline::halo::pack"} : (Labels{"halocline::halo::pack", "halocline::halo::unpack"}));
  EXPECT_EQ(
      labels_during([&] { halo.accumulate(Reduction::sum, more, u); }),
      alone ? Labels{"halocline::halo::accumulate"} : (Labels{"halocline::halo::pack", "halocline::halo::accumulate"}));
}

TEST(DeviceHalo, AnAccumulationTakesInWhatWasQueuedDuringIt) {
  const Grid<1> grid(world(), {world().size()}, {.periodic = true});
  const auto u = grid.make_field<int>("u", instance());
  Halo halo(grid, u);
  Kokkos::parallel_for("set", grid.owned(instance()), SetTo<int>{u, 7});
  halo.exchange(instance(), u);
  auto accumulation = halo.start_accumulate(instance(), Reduction::sum, u);
  Kokkos::parallel_for("set", grid.owned(instance()), SetTo<int>{u, 100});
  accumulation.finish();
  EXPECT_THAT(on_host(u), testing::ElementsAre(7, 114, 7));
}

TEST(DeviceHalo, ARankOnTheHostTradesWithOneOnADevice) {
  const Grid<2> grid(world(), {9, 8}, {.corners = true, .periodic = true});
  const auto u = grid.make_field<double>("u");
  const Twin twin(u);
  const GridCheck check(grid);
  check.fill(twin, 0);
  instance().fence();
  if (world().rank() % 2 == 0) {
    Halo(grid, twin.field()).exchange(twin.field());
    twin.download();
  } else {
    Halo(grid, u).exchange(u);
  }
  EXPECT_EQ(check.wrong_after_exchange(u, 0), 0);
}

/// Large terms that cancel, a subnormal one, and ones.
struct Term {
  Index first_row;
  KOKKOS_INLINE_FUNCTION double operator()(Index i, Index j, Index k) const {
    const double sign = (first_row + i) % 2 == 0 ? 1 : -1;
    return k == 1 ? 1 : k == 2 ? sign * 1e-320 : sign * ldexp(1.0 / 3, static_cast<int>(j * k * 37 % 2000) - 977);
  }
};

struct InfiniteAt {
  Index where;
  KOKKOS_INLINE_FUNCTION double operator()(Index i) const { return i == where ? -HUGE_VAL : 1; }
};

TEST(DeviceSum, IsExact) {
  const Grid<3, LayoutLeft> grid(world(), {12, 70, 9}, {.blocks = {world().size(), 1, 1}});
  EXPECT_EQ(reproducible_sum(world(), "sum", grid.owned(instance()), Term{grid.padded_block().lo[0]}), 12 * 70);
  const Kokkos::RangePolicy<TestedSpace> on_rank_0(instance(), 0, world().rank() == 0 ? 30'000 : 0);
  EXPECT_EQ(reproducible_sum(world(), "sum", on_rank_0, InfiniteAt{-1}), 30'000);
  EXPECT_EQ(reproducible_sum(world(), "sum", on_rank_0, InfiniteAt{777}), -HUGE_VAL);
}

struct One {
  template <class... Indices>
  KOKKOS_INLINE_FUNCTION double operator()(Indices... /*indices*/) const {
    return 1;
  }
};

TEST(DeviceGrid, PoliciesCoverLongAndThinBlocks) {
  const Communicator alone = world().split(world().rank());
  const auto points_of = [&](const auto& grid) {
    return reproducible_sum(alone, "points", grid.owned(instance()), One{});
  };
  EXPECT_EQ(points_of(Grid<2, LayoutLeft>(alone, {130, 65'537})), 130 * 65'537);
  EXPECT_EQ(points_of(Grid<3>(alone, {2, 140'000, 3})), 840'000);
  EXPECT_THAT(message_of([&] { return Grid<3>(alone, {1, 1, 5'000'000}).owned(instance()); }),
              HasSubstr("a policy over 1x1x5000000 points"));
}

#ifdef HALOCLINE_TEST_PRETEND

bool mpi_takes_it = false;
extern "C" [[gnu::used]] int MPIX_Query_pretend_support() { return mpi_takes_it ? 1 : 0; }

TEST(DeviceHalo, GoesThroughTheHostUnlessMpiSaysThatItTakesDeviceMemory) {
  if (world().size() == 1) GTEST_SKIP() << "needs a neighbour";
  const Grid<1> grid(world(), {world().size()}, {.node_aware = false});
  const auto u = grid.make_field<double>("u", instance());
  const auto described = [&](const HaloOptions& options) {
    return world().broadcast(Halo(grid, u, options).describe());
  };
  EXPECT_THAT(described({}),
              HasSubstr("by window: it is on this node, and there is no machine file; through pinned host "
                        "memory, since MPI does not say that it takes Pretend memory"));
  mpi_takes_it = true;
  EXPECT_THAT(described({}), HasSubstr("by shared: it is on this node; MPI gets Pretend memory"));
  EXPECT_THAT(described({.transport = Transport::window}),
              HasSubstr("by window: as asked; through pinned host memory"));
  EXPECT_THAT(described({.device_buffers = DeviceBuffers::through_host}), HasSubstr("through pinned host memory, as"));
  mpi_takes_it = false;
}

TEST(DeviceHalo, BuffersThatGoToMpiGiveTheSameGhostsAndOwners) {
  const PretendSpace::Opened for_mpi;
  for (int seed = 0; seed < 24; ++seed) {
    Dice dice(seed);
    const Grid<2> grid = any_grid<2>(dice).staggered(any_staggering(dice));
    const HaloOptions options{.order = dice.coin() ? HaloOrder::shifts : HaloOrder::together,
                              .device_buffers = DeviceBuffers::to_mpi};
    EXPECT_EQ(GridCheck(grid).accumulate(options, grid.make_field<double>("u"), grid.make_field<char>("v", 3)), 0)
        << seed;
  }
}

TEST(DeviceHalo, AStepFencesNoOtherInstanceAndAllocatesNothing) {
  const Grid<1> grid(world(), {2 * world().size()}, {.halo_width = 2});
  const auto u = grid.make_field<int>("u", instance());
  const auto v = grid.nodes().make_field<int>("v", instance());
  const auto other = grid.make_field<int>("other", instance());
  const auto step = [&](Halo& halo) {
    halo.start(instance(), Depth{1}, with_boundary(v, Condition::mirror())).finish();
    halo.accumulate(instance(), Reduction::max, u, v);
  };
  Halo used(grid, u, v);
  Halo fresh(grid, u, v);
  step(used);  // which makes the labels

  // Kokkos itself allocates in some versions.
  const auto cost_of = [](const auto& action) {
    const long before = allocations();
    action();
    return allocations() - before;
  };
  const std::string label = "halocline::test::nothing";
  const long by_kokkos = cost_of([&] { Kokkos::parallel_for(label, grid.owned(instance(1)), SetTo<int>{other, 1}); }) +
                         cost_of([&] { copy_span(Pretend(), other, u); });
  const long by_a_step = cost_of([&] { step(fresh); });
  EXPECT_TRUE(by_a_step == 0 || by_kokkos > 0) << by_a_step;
  EXPECT_EQ(instance(1).queued(), 1U);
  EXPECT_EQ(Pretend().queued(), 1U);
  EXPECT_EQ(instance().queued(), 0U);
}

#endif

}  // namespace
}  // namespace halocline::test
