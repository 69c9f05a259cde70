// heat on the job's ranks, against a plain loop, against its own schedule, and against what MPI's profiling
// interface sees.

#include <halocline/kernels/spaces.hpp>
#include <halocline/solvers/heat/solver.hpp>

#include "support/helpers.hpp"
#include "support/pmpi.hpp"
#include "support/world.hpp"

namespace halocline::test {
namespace {

using namespace heat;  // NOLINT(google-build-using-namespace)
using Threads = Kokkos::DefaultHostExecutionSpace;

Machine any_machine(double network_beta = 1e-6) {
  Machine machine{.compute = {{"heat", {{.seconds_per_unit = 1e-9}}}}};
  for (const Mechanism mechanism : all_mechanisms) machine.links[mechanism].one_way.segments = {{0, 1e-6, 1e-10}};
  machine.links[Mechanism::network].one_way.segments[0].beta = network_beta;
  return machine;
}

template <int Dim>
void check(const Communicator& ranks, const Problem& problem, const Tuning& tuning) {
  const Placement& placement = ranks.topology().placement;
  const Decomposition decomposition = problem.decompose(placement);
  Solver<Dim> solver(Threads{}, ranks, problem, decomposition, tuning);
  fill_with_noise(Threads{}, 0, solver.block());
  seen_by_pmpi = {};
  solver.take_steps(problem.steps);
  const Transfers seen = seen_by_pmpi;

  // The same bits as one rank's single sweeps, and the plain loop's values.
  Solver<Dim> alone(LightestSpace{}, ranks.split(ranks.rank()),
                    {{problem.extents, problem.steps, problem.periodic}, problem.rate},
                    Decomposition(problem.extents, 1, problem.periodic), {});
  const auto value = [](const Block<Dim>& block, const Point& cell) {
    return block.field.access(cell[0] - block.origin[0], cell[1] - block.origin[1], cell[2] - block.origin[2]);
  };
  fill_with_noise(LightestSpace{}, 0, alone.block());
  const Box all = alone.block().cells;
  std::vector<double> plain;
  for_each_cell(all, [&, block = alone.block()](const Point& cell) { plain.push_back(value(block, cell)); });
  plain = plain_diffusion(plain, all.hi, Dim, problem.rate, problem.steps, problem.periodic);
  alone.take_steps(problem.steps);
  Index wrong = 0;
  for_each_cell(solver.block().cells, [&, ours = solver.block(), theirs = alone.block()](const Point& cell) {
    wrong +=
        value(ours, cell) == value(theirs, cell) && std::abs(value(ours, cell) - plain[ravel(cell, all.hi)]) < 1e-13
            ? 0
            : 1;
  });
  EXPECT_EQ(wrong, 0);

  const Schedule schedule = make_schedule(problem.job(), decomposition, tuning, 1);
  EXPECT_EQ(ranks.total(solver.traffic()),
            simulate(schedule, placement, tuning.machine != nullptr ? *tuning.machine : any_machine()).traffic);
  Transfers by_message;
  for (const Mechanism mechanism : {Mechanism::shared, Mechanism::cross_socket, Mechanism::network})
    by_message += solver.traffic()[mechanism];
  EXPECT_EQ(by_message, seen);
}

/// Messages win from 1000 bytes on.
Machine slow_window() {
  Machine machine = any_machine();
  machine.links[Mechanism::window].one_way.segments = {{0, 1e-7, 1e-9}};
  return machine;
}

Tuning tune(const Problem& problem, const Machine& machine, const Layout& layout,
            const PredictionOptions& options = {}) {
  return choose_tuning(problem.job(), problem.decompose(place(layout)), machine, place(layout), options);
}

TEST(Heat, AnyProblemAnyWay) {
  const Machine machine = slow_window();
  for (int seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Dice dice(seed);
    const int dimensions = 2 + dice.below(2);
    Problem problem{{.steps = dice.between(0, dimensions == 2 ? 90 : 24)}, 0.5 / dimensions * dice.unit()};
    problem.periodic = dice.coin();
    problem.phased = dice.below(3) == 0;
    for (int axis = 0; axis < dimensions; ++axis)
      problem.extents.push_back(dice.between(1, dice.below(3) == 0 ? 5 : 300 / (dimensions * dimensions)));
    if (dice.coin()) problem.blocks[dice.below(dimensions)] = world().size();
    const Tuning tuning{1 + dice.below(dice.coin() ? 3 : 160 / (dimensions * dimensions)),
                        static_cast<Transport>(dice.below(3)), &machine};
    const bool split = seed % 3 == 0 && world().size() > 1;
    const Communicator ranks = split ? world().with_emulated_nodes(std::vector{world().size() - 1, 1}) : world();
    (dimensions == 2 ? check<2> : check<3>)(ranks, problem, tuning);
  }
}

template <int Dim, class Layout>
void check_own_view(Dice& dice) {
  std::array<Index, Dim> extents{};
  for (Index& extent : extents) extent = dice.between(1, 120 / (Dim * Dim));
  const bool periodic = dice.coin();
  const Grid<Dim, Layout> grid(world(), extents, {.halo_width = dice.between(0, 2), .periodic = periodic});
  const auto u = grid.template make_field<double>("halocline::test::u");
  Kokkos::deep_copy(u, -1);
  const Box all = grid.decomposition().domain();
  const auto at = [&, lo = grid.padded_block().lo](const Point& cell) -> double& {
    return u.access(cell[0] - lo[0], cell[1] - lo[1], cell[2] - lo[2]);
  };
  std::vector<double> plain(all.cells());
  for (double& value : plain) value = dice.unit();
  for_each_cell(grid.block(), [&](const Point& cell) { at(cell) = plain[ravel(cell, all.hi)]; });

  const Index steps = dice.between(0, 40);
  diffuse(Threads{}, grid, u, steps, 0.15);
  plain = plain_diffusion(plain, all.hi, Dim, 0.15, steps, periodic);
  Index wrong = 0;
  for_each_cell(grid.block(), [&](const Point& cell) {
    wrong += std::abs(std::exchange(at(cell), -1) - plain[ravel(cell, all.hi)]) < 1e-13 ? 0 : 1;
  });
  EXPECT_EQ(wrong, 0);
  EXPECT_EQ(std::count(u.data(), u.data() + u.span(), -1), static_cast<Index>(u.span())) << "a ghost was written";
}

TEST(Heat, DiffusesTheCallersOwnView) {
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Dice dice(seed);
    check_own_view<2, Kokkos::LayoutLeft>(dice);
    check_own_view<3, Kokkos::LayoutRight>(dice);
  }
}

TEST(Heat, RefusesAnUnstableRateAndAnotherGridsField) {
  const Grid<2> grid(world(), {60, 60});
  const auto u = grid.make_field<double>("halocline::test::u");
  EXPECT_THAT(message_of<InputError>([&] { diffuse(Threads{}, grid, u, 1, 0.26); }), testing::HasSubstr("unstable"));
  const Field<2> other = world().rank() == 0 ? Field<2>("halocline::test::other", 3, 3) : u;
  EXPECT_THAT(message_of<InputError>([&] { diffuse(Threads{}, grid, other, 1, 0.1); }),
              testing::HasSubstr("has 3 cells"));
}

TEST(Heat, OneCellBlocks) {
  check<2>(world(), {{.extents = {world().size(), 1}, .steps = 9, .periodic = true}}, {.depth = 4});
}

TEST(Heat, MoreRanksThanRows) {
  check<2>(world(), {{.extents = {2, 40}, .steps = 9, .blocks = {world().size(), 1}}}, {.depth = 2});
}

TEST(HeatTuning, HalosDeepenWithLatency) {
  const Problem problem{{.extents = {512, 512}, .steps = 960}};
  const auto depth_at = [&](double beta) {
    return tune(problem, any_machine(beta), {4, 1, 1}, {.work_seconds = 0.25}).depth;
  };
  EXPECT_EQ(depth_at(1e-7), 1);
  EXPECT_GE(depth_at(1e-3), 12);
}

TEST(HeatTuning, MemoryLimitsTheDepth) {
  const Problem problem{{.extents = {400, 400, 400}, .steps = 128}};
  const int depth = tune(problem, any_machine(10), {8, 1, 1}).depth;
  EXPECT_GT(depth, 1);
  EXPECT_LE(8 * 2 * std::pow(200 + depth, 3), 2.3 * std::pow(400, 3));
}

TEST(HeatTuning, TakesTheCheaperOfTheLinksPresent) {
  Machine machine = any_machine();
  const auto transport = [&] {
    const Problem problem{{.extents = {64, 64}}};
    const Placement placement = place({1, 2, 1});
    return predict_transport(problem.job(), problem.decompose(placement), tune(problem, machine, {1, 2, 1}), placement);
  };
  EXPECT_EQ(transport(), Transport::window);
  machine.links[Mechanism::window].one_way.segments[0].beta = 1e-3;
  EXPECT_EQ(transport(), Transport::message);
  machine.links.erase(Mechanism::window);
  EXPECT_EQ(transport(), Transport::message);
}

TEST(HeatTuning, AllRanksDrawTheSameConclusionFromATrial) {
  const Problem problem{{.extents = {300, 300}}};
  const std::int64_t depth = try_tuning(problem.job(), problem.decompose(world().topology().placement), world()).depth;
  EXPECT_EQ(world().all_reduce(depth, Reduction::min), world().all_reduce(depth, Reduction::max));
}

}  // namespace
}  // namespace halocline::test
