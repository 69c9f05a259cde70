#include <map>
#include <thread>

#include <halocline/comm/halo.hpp>
#include <halocline/mpi_models/block_placement.hpp>

#include "support/allocations.hpp"
#include "support/grid_check.hpp"
#include "support/labels.hpp"
#include "support/world.hpp"

namespace halocline::test {
namespace {

using testing::HasSubstr;

/// Exchanges twice, with different values, and counts the elements that are not as they should be.
template <class T, int Dim>
Index wrong_cells(const Grid<Dim>& grid) {
  return GridCheck(grid).exchange({}, grid.template make_field<T>("field"));
}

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
    EXPECT_EQ(wrong_cells<double>(Grid<3>(world(), {71, 73, 12},
                                          {.halo_width = 2, .periodic = true, .blocks = {1, 1, world().size()}})),
              0);
  });
  if (Kokkos::DefaultHostExecutionSpace().concurrency() == 1) GTEST_SKIP() << "one thread";
  EXPECT_THAT(labels, testing::Contains("halocline::halo::unpack"));
  if (world().size() == 1) return;  // whose cells go straight to its own ghosts
  EXPECT_THAT(labels, testing::IsSupersetOf({"halocline::halo::first_touch", "halocline::halo::pack"}));
}

TEST(Halo, AStepAllocatesNothing) {
  // Large faces are packed by threads, and Kokkos 5 itself allocates in each dispatch.
  const std::string label = "halocline::test::nothing";
  const Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace> two(0, 2);
  const long at_first = allocations();
  Kokkos::parallel_for(label, two, [](int) {});
  const long by_a_dispatch = allocations() - at_first;
  const Kokkos::DefaultHostExecutionSpace space;
  for (const Transport transport : {Transport::window, Transport::message}) {
    for (const auto& [face, wraps] : {std::pair{600, true}, {600, false}, {60'000, true}, {60'000, false}}) {
      const Grid<2> grid(world(), {12, face},
                         {.corners = true, .periodic = {true, wraps}, .blocks = {world().size(), 1}});
      const auto u = grid.make_field<double>("u");
      const std::vector list{grid.nodes().make_field<float>("v"), grid.faces(1).make_field<float>("w")};
      const auto step = [&](Halo& halo) {
        halo.start(u).finish();
        halo.accumulate(Reduction::max, u);
        halo.start(space, Depth{0}, list).finish();
        halo.start(with_boundary(list, Condition::value(1)), with_boundary(u, Condition::mirror())).finish();
      };
      Halo used(grid, std::tie(u, list), {.transport = transport});
      Halo fresh(grid, std::tie(u, list), {.transport = transport});
      const auto dispatches = std::ssize(labels_during([&] { step(used); }));
      const long before = allocations();
      for (int repeat = 0; repeat < 5; ++repeat) step(fresh);
      EXPECT_EQ(allocations() - before, 5 * dispatches * by_a_dispatch) << "faces of " << face;
    }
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

TEST(Halo, MisuseOfSeveralFieldsIsNamed) {
  const Grid<2> grid(world(), {12, 12});
  const auto u = grid.make_field<double>("u");
  const auto v = grid.make_field<Kokkos::complex<float>>("v", 3);
  Halo halo(grid, u, v);
  EXPECT_THAT(message_of<Error>([&] { halo.exchange(u, u); }),
              HasSubstr("field 2 is one too many: the halo was planned for 1 field(s) of"));
  EXPECT_THAT(message_of<Error>([&] { halo.accumulate(Reduction::min, u, v); }), HasSubstr("operator<"));
  halo.accumulate(Reduction::sum, u, v);
  EXPECT_THAT(message_of([&] { Halo(grid, u, Kokkos::View<int*, Kokkos::HostSpace>("line", 14)); }),
              HasSubstr("field 2 of 2: rank 0 has a field of 14 cells"));
  if (world().size() == 1) return;
  EXPECT_THAT(message_of([&] { Halo(grid, grid.make_field<double>("w", world().rank() == 1 ? 2 : 3)); }),
              HasSubstr("[3 components of 8 bytes] on rank 0, but [2 components of 8 bytes] on rank 1"));
}

TEST(Halo, FieldsShareOneTransferWithoutPadding) {
  const Grid<2> grid(world(), {3 * world().size(), 7}, {.blocks = {world().size(), 1}});
  const auto flag = grid.make_field<char>("flag");
  const auto flux = grid.make_field<double[3]>("flux");  // NOLINT(modernize-avoid-c-arrays)
  Halo halo(grid, flag, flux);
  halo.exchange(flag, flux);
  const std::uint64_t faces = 2 * (world().size() - std::uint64_t{1});
  EXPECT_EQ(all_transfers(world().total(halo.traffic())), (Transfers{faces, faces * 7 * 25}));
}

TEST(Halo, ASubsetOrALesserDepthSendsOnlyItsOwnBytes) {
  const Grid<2> grid(world(), {3 * world().size(), 7}, {.halo_width = 3, .blocks = {world().size(), 1}});
  const auto p = grid.make_field<double>("p");
  const auto flux = grid.faces(0).make_field<float>("flux");
  const std::uint64_t cuts = world().size() - 1;
  const auto sent_by = [&](const auto&... arguments) {
    Halo halo(grid, p, flux);
    halo.exchange(arguments...);
    return all_transfers(world().total(halo.traffic()));
  };
  EXPECT_EQ(sent_by(p), (Transfers{2 * cuts, cuts * 7 * 6 * 8}));
  EXPECT_EQ(sent_by(Depth{1}, flux, p), (Transfers{2 * cuts, cuts * 7 * (3 * 4 + 2 * 8)}));
  EXPECT_EQ(sent_by(Depth{0}, p, flux), (Transfers{cuts, cuts * 7 * 4}));  // the shared faces, downwards
}

TEST(Halo, AListTakesOneBoundaryForAll) {
  const Grid<2> grid(world(), {9, 8}, {.halo_width = 2, .corners = true});
  const Grid<2> edges = grid.faces(0).faces(1);
  EXPECT_EQ(edges.padded_block(), grid.nodes().padded_block());
  const auto u = grid.make_field<double>("u");
  const auto v = edges.make_field<double>("v");
  const auto functor = [](const Ghost<double>& ghost) { return ghost.edge + static_cast<double>(ghost.layer); };
  const Depth depth{2, 1};
  GridCheck(grid).fill(u, 0);
  GridCheck(edges).fill(v, 0);
  Halo halo(Kokkos::DefaultHostExecutionSpace(), grid, u, v);
  auto exchange = halo.start(depth, with_boundary(std::vector{v, u}, functor));
  exchange.finish();
  EXPECT_EQ(GridCheck(grid, depth).wrong_after_exchange(u, 0, Boundary(functor)), 0);
  EXPECT_EQ(GridCheck(edges, depth).wrong_after_exchange(v, 0, Boundary(functor)), 0);
}

TEST(Halo, MisuseOfDepthsAndBoundariesIsNamed) {
  const Grid<2> grid(world(), {12, 1}, {.halo_width = 2, .blocks = {world().size(), 1}});
  const auto u = grid.make_field<double>("u", 3);
  Halo halo(grid, u);
  const auto refusal = [&](const auto& argument) { return message_of([&] { halo.exchange(argument); }); };
  EXPECT_THAT(refusal(Depth{3}), HasSubstr("a depth of 3 in a halo of 2"));
  EXPECT_THAT(refusal(with_boundary(u, Condition::mirror())), HasSubstr("cannot mirror the 1 cell(s)"));
  EXPECT_THAT(refusal(with_boundary(u, Condition::value({1, 2}))), HasSubstr("2 numbers, for a field of 3"));
  EXPECT_THAT(refusal(with_boundary(u, Condition::functor())), HasSubstr("made without one"));
  halo.exchange(Depth{1}, with_boundary(u, Condition::mirror()));  // nothing was left in flight

  const auto refusal_on = [](const auto& cells) {
    const auto field = cells.template make_field<int>("field");
    return message_of([&] { Halo(cells, field).exchange(with_boundary(field, Condition::mirror())); });
  };
  EXPECT_THAT(refusal_on(Grid<1>(world(), {12}, {.ghosts_past_edges = false})), HasSubstr("ghosts past its edges"));
  EXPECT_THAT(refusal_on(IndexMap(world(), {}, {})), HasSubstr("only a grid's fields"));
  if (world().size() == 1) return;
  EXPECT_THAT(refusal_on(Grid<1>(world(), {world().size()}, {.lower_width = 2})), HasSubstr("both sides one width"));
  EXPECT_THAT(message_of([&] { Halo(grid, grid.staggered(world().rank() == 1).make_field<int>("v")); }),
              HasSubstr("another rank's has one more than its cells and ghosts along axis 0"));
}

TEST(Halo, RanksThatNameDifferentFieldsAreToldSo) {
  if (world().size() != 2 || world().topology().nodes.size() != 1) GTEST_SKIP() << "needs two ranks of one node";
  const Grid<1> grid(world(), {2});
  const auto u = grid.make_field<double>("u");
  Halo halo(grid, u, u);
  EXPECT_THAT(message_of<Error>([&] { world().rank() == 0 ? halo.exchange(u) : halo.exchange(u, u); }),
              HasSubstr("not in the same exchange"));
}

TEST(Halo, SeveralPlansInFlightFinishInAnyOrder) {
  const Grid<2> grid(world(), {2 * world().size(), 30'000}, {.periodic = true, .blocks = {world().size(), 1}});
  std::vector<Halo> halos;
  std::vector<decltype(grid.make_field<double>(""))> fields;
  for (const Transport transport : {Transport::window, Transport::message, Transport::window, Transport::message}) {
    halos.emplace_back(grid, fields.emplace_back(grid.make_field<double>("u")), HaloOptions{.transport = transport});
  }
  const GridCheck check(grid);
  Dice dice(world().rank());
  for (int step = 0; step < 12; step += 4) {
    std::map<int, Halo::Pending<decltype(fields)::value_type>> pending;
    for (const int i : permutation(dice, 4)) {
      check.fill(fields[i], step + i);
      pending.emplace(i, halos[i].start(fields[i]));
    }
    for (const int i : permutation(dice, 4)) {
      pending.at(i).finish();
      EXPECT_EQ(check.wrong_after_exchange(fields[i], step + i), 0);
    }
  }
}

TEST(Halo, ARankWithoutCellsMayHaveAnyView) {
  const Index cells = world().rank() == 0 ? 5 : 0;
  const auto grid = Grid<2>::from_own_block(world(), {0, 0}, {cells, cells}, {.periodic = true, .lower_width = {2, 0}});
  const Kokkos::View<int**, Kokkos::HostSpace> u("u", cells + 3, cells + 1);
  u(cells + 1, 0) = 7;
  Halo(grid, u).exchange(u);
  EXPECT_EQ(u(1, 0), 7);
}

TEST(Halo, AnExceptionInFlightLeavesNoMessageAimedAtTheField) {
  const Grid<2> grid(world(), {world().size(), 100'000}, {.halo_width = {1, 0}, .blocks = {world().size(), 1}});
  const auto u = grid.make_field<int>("u");
  const auto fail_in_flight = [&] {
    Halo halo(grid, u, {.transport = Transport::message});
    Kokkos::deep_copy(u, 1);
    if (world().rank() != 0) std::this_thread::sleep_for(std::chrono::milliseconds(50));
    const auto exchange = halo.start(u);
    if (world().rank() == 0) throw Error("in flight");
  };
  EXPECT_EQ(message_of<Error>([&] {
              world().agree([&] {
                const auto clear = std::shared_ptr<void>(nullptr, [&](void*) { Kokkos::deep_copy(u, 0); });
                fail_in_flight();
              });
            }),
            "in flight");
  EXPECT_EQ(std::count(u.data(), u.data() + u.span(), 1), 0);
}

TEST(Halo, AutoFollowsTheMachineForEachPeerAndSaysWhy) {
  if (world().size() < 3 || world().topology().nodes.size() > 1) GTEST_SKIP() << "needs three ranks of one node";
  Machine machine;
  machine.links[Mechanism::window].one_way.segments = {{0, 1e-7, 1e-9}};
  machine.links[Mechanism::shared].one_way.segments = {{0, 1e-6, 1e-10}};  // wins from 1000 bytes on
  // Rank 0 needs one value from rank 1 and 500 from rank 2.
  std::vector<Index> owned(500);
  std::iota(owned.begin(), owned.end(), 500 * world().rank());
  std::vector<Index> needed(world().rank() == 0 ? 501 : 0);
  std::iota(needed.begin(), needed.end(), 999);
  const IndexMap map(world(), owned, needed);
  const auto u = map.make_field<double>("u");
  Halo halo(map, u, {.machine = machine});
  halo.exchange(u);
  const Traffic traffic = world().total(halo.traffic());
  EXPECT_EQ(traffic[Mechanism::window], (Transfers{1, 8}));
  EXPECT_EQ(traffic[Mechanism::shared].bytes + traffic[Mechanism::cross_socket].bytes, 4000U);
  EXPECT_THAT(
      world().broadcast(halo.describe()),
      HasSubstr("with rank 1: 0 B out, 8 B in, by window: predicted 108 ns through the window and 1 us by message\n"));
  EXPECT_THAT(world().broadcast(Halo(map, u).describe()), HasSubstr("3.91 KiB in, by window: it is on this node"));
}

TEST(Grid, CutsAcrossTheNetworkWhereItIsShortest) {
  if (world().size() != 4) GTEST_SKIP() << "needs four ranks";
  const Communicator pairs = world().with_emulated_nodes(std::vector{2, 2});
  const auto surface = [&](const GridOptions& options) {
    return network_surface(Grid<2>(pairs, {40, 50}, options).decomposition(), pairs.topology().placement);
  };
  if (pairs.topology().nodes.size() != 2) GTEST_SKIP() << "needs two even nodes";
  EXPECT_EQ(surface({.node_aware = false}), 50);
  EXPECT_EQ(surface({}), 40);
  EXPECT_EQ(surface({.blocks = {2, 2}}), 40);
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

/// Like a device, it does the work that it is given only when it is fenced.
struct DeferringSpace : Kokkos::DefaultHostExecutionSpace {
  std::function<void()>* queued = nullptr;

  void fence(const std::string& /*label*/ = "") const {
    if (*queued) std::exchange(*queued, nullptr)();
  }
};

TEST(Halo, WaitsForTheWorkQueuedOnItsSpace) {
  const Grid<1> grid(world(), {world().size()}, {.periodic = true});
  const auto u = grid.make_field<int>("u");
  std::function<void()> queued;
  DeferringSpace space;
  space.queued = &queued;
  Halo halo(space, grid, u);
  queued = [&] { u(1) = 7; };
  halo.exchange(u);
  EXPECT_EQ(u(0), 7);

  auto accumulation = halo.start_accumulate(Reduction::sum, u);
  queued = [&] { u(1) = 100; };
  accumulation.finish();
  EXPECT_EQ(u(1), 114);
}

}  // namespace
}  // namespace halocline::test
