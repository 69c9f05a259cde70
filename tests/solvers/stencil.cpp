// What stencil_properties.cpp leaves: the maths, a known solution, the refusals, and what a Stencil chooses and
// reports.

#include <atomic>
#include <numbers>

#include <halocline/solvers/stencil.hpp>
#include <halocline/solvers/stencil_costs.hpp>

#include "support/labels.hpp"
#include "support/plain_stencil.hpp"
#include "support/world.hpp"

namespace halocline::test {
namespace {

using testing::HasSubstr;

constexpr auto average = [](auto u) { return (u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1)) / 4; };

template <class T>
T noise_at(Index i) {
  return static_cast<T>(i % 17 == 0 ? 0 : std::sin(static_cast<double>(i * i % 1009)) * 3);
}

/// One step on a line, in a sweep and in tiles, against the same expression in plain numbers.
template <class T, class Update>
void check_expression(const Update& update) {
  const Grid<1> grid(world(), {301}, {.periodic = true});
  const Index origin = grid.padded_block().lo[0];
  for (const int pass_steps : {1, 2}) {
    const auto u = grid.template make_field<T>("halocline::test::u");
    for (Index i = grid.block().lo[0]; i < grid.block().hi[0]; ++i) u(i - origin) = noise_at<T>(i);
    Stencil(grid, update, {.depth = pass_steps, .pass_steps = pass_steps}).advance(1, u);
    for (Index i = grid.block().lo[0]; i < grid.block().hi[0]; ++i) {
      const auto plain = static_cast<T>(update([=](int offset) { return noise_at<T>((i + offset + 301) % 301); },
                                               PlainCell{{static_cast<int>(i)}, 0}));
      ASSERT_TRUE(u(i - origin) == plain && std::signbit(u(i - origin)) == std::signbit(plain))
          << u(i - origin) << " for " << plain << " at " << i;
    }
  }
}

template <class T>
void check_maths() {
  check_expression<T>(
      [](auto u, auto) { return 0.1 * u(0) - u(1) / 3 + 0.7F * u(-1); });  // which a float takes in double
  check_expression<T>([](auto u, auto) { return sqrt(abs(u(0))) + fma(u(1), u(-1), u(0)) - fma(0.3, u(0), 1); });
  check_expression<T>([](auto u, auto) { return min(-u(0), u(1)) * max(u(-1), 0) + multiply_add(u(0), u(0), u(1)); });
  check_expression<T>(
      [](auto u, auto) { return exp(u(0)) * sin(u(1)) + pow(abs(u(0)), 1.5) + atan2(u(0), u(1)) - floor(u(1)); });
  check_expression<T>([](auto u, auto cell) {
    const auto odd = (cell.index[0] & 1) == 1;
    auto value = select((u(0) > u(1) && !odd) || u(-1) <= -2.5, u(0), 0.25 * cell.index[0]);
    value *= select(cell.step == 0 && odd, 2, -1);
    return value;
  });
}

TEST(Stencil, ExpressionsHaveAPlainLoopsBitsInFloat) { check_maths<float>(); }
TEST(Stencil, ExpressionsHaveAPlainLoopsBitsInDouble) { check_maths<double>(); }

/// Large enough for many tiles, and long enough for a trial.
TEST(Stencil, AStandingWaveSwingsAtItsAnalyticRateWithAllLeftToIt) {
  const std::array<Index, 3> extents{70, 150, 330};
  const Grid<3> grid(world(), extents);
  const auto now = grid.make_field<double>("halocline::test::now");
  const auto before = grid.make_field<double>("halocline::test::before");
  constexpr double courant_squared = 0.3;
  constexpr Index steps = 41;
  double eigenvalue = 0;
  for (const Index extent : extents) eigenvalue += 2 - 2 * std::cos(5 * std::numbers::pi / static_cast<double>(extent));
  const double angle = std::acos(1 - courant_squared * eigenvalue / 2);
  std::array<std::vector<double>, 3> factors;
  for (int axis = 0; axis < 3; ++axis) {
    for (Index i = grid.padded_block().lo[axis]; i < grid.padded_block().hi[axis]; ++i)
      factors[axis].push_back(
          std::sin(5 * std::numbers::pi * (static_cast<double>(i) + 0.5) / static_cast<double>(extents[axis])));
  }
  const auto mode = [&](Index i, Index j, Index k) { return factors[0][i] * factors[1][j] * factors[2][k]; };
  Kokkos::parallel_for("halocline::test::start", grid.owned(), [&](Index i, Index j, Index k) {
    now(i, j, k) = mode(i, j, k);
    before(i, j, k) = std::cos(angle) * mode(i, j, k);
  });

  Stencil wave(grid, [](auto u, auto earlier) {
    const auto around = u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) + u(0, 0, 1);
    return 2 * u(0, 0, 0) - earlier(0, 0, 0) + courant_squared * (around - 6 * u(0, 0, 0));
  });
  wave.advance(steps, with_boundary(with_previous(now, before), Condition::mirror(-1)));
  const double error =
      reproducible_sum(world(), "halocline::test::error", grid.owned(), [&](Index i, Index j, Index k) {
        return std::abs(now(i, j, k) - std::cos(steps * angle) * mode(i, j, k)) +
               std::abs(before(i, j, k) - std::cos((steps - 1) * angle) * mode(i, j, k));
      });
  EXPECT_LT(error / (70 * 150 * 330), 1e-13);
  EXPECT_EQ(wave.step(), steps);
}

TEST(Stencil, AReadBeyondTheHaloIsRefusedWithItsOffsetBeforeAnyStep) {
  const Grid<2, Kokkos::LayoutLeft> grid(world(), {40, 40}, {.halo_width = {2, 1}});
  const auto u = grid.make_field<double>("halocline::test::u");
  const auto k = grid.make_field<double>("halocline::test::k");
  const auto complaint = [&](const auto& update, const auto&... fields) {
    return message_of([&] { Stencil(grid, update).advance(9, fields...); });
  };
  EXPECT_THAT(complaint([](auto a, auto b) { return a(2, 1) + b(1, -2); }, u, k),
              HasSubstr("field 1 at offset (1, -2), but the grid's halo_width along axis 1 is 1"));
  EXPECT_THAT(complaint([](auto a, auto cell) { return 1 + a(cell.step == 7 ? 3 : 1, 0); }, u),
              HasSubstr("offset (3, 0)"));
  EXPECT_THAT(complaint([](auto a, auto b) { return a(0, 0) - b(0, 1); }, with_previous(u, k)),
              HasSubstr("offset (0, 1), but that is an earlier time level"));
  EXPECT_EQ(std::count(u.data(), u.data() + u.size(), 0), std::ssize(u));
}

TEST(Stencil, BadArgumentsAreRefusedOnEveryRank) {
  const Grid<2> grid(world(), {40, 40});
  const auto u = grid.make_field<double>("halocline::test::u");
  Stencil stencil(grid, average);
  const auto other = world().rank() == 0 ? decltype(u)("halocline::test::other", 3, 4) : u;
  EXPECT_THAT(message_of([&] { stencil.advance(1, other); }), HasSubstr("field 0 has 3 x 4 cells, but rank 0's"));
  EXPECT_THAT(message_of([&] { stencil.advance(-1, u); }), HasSubstr("-1 steps"));
  EXPECT_THAT(message_of([&] { stencil.advance(1, with_boundary(u, Condition::functor())); }),
              HasSubstr("without one"));
  EXPECT_THAT(message_of([&] { stencil.add_receivers({{1, 1}, {3, 40}}); }), HasSubstr("receiver 1 is at (3, 40)"));
  EXPECT_THAT(message_of([&] { std::ignore = stencil.app_description(); }), HasSubstr("some steps"));
  EXPECT_THAT(message_of([&] { Stencil(grid, [](auto a, auto b) { return a(0, 0) * b(0, 0); }).advance(1, u, u); }),
              HasSubstr("the same View"));
  EXPECT_THAT(message_of([&] { Stencil(grid.nodes(), average); }), HasSubstr("staggered"));
  EXPECT_THAT(message_of([&] { Stencil(grid, average, {.depth = 0}); }), HasSubstr("depth"));

  const Grid<2> bare(world(), {40, 40}, {.ghosts_past_edges = false});
  EXPECT_THAT(message_of([&] { Stencil(bare, average).advance(1, bare.make_field<double>("halocline::test::u")); }),
              HasSubstr("a boundary condition at every wall"));
  stencil.add_receivers({{0, 0}}, 1);
  EXPECT_THAT(message_of([&] { stencil.advance(1, u); }), HasSubstr("for result 1"));
}

TEST(Stencil, ASumIsExactAndExtremesAreThoseOfAllReduce) {
  const Grid<1> grid(world(), {3000}, {.halo_width = 0});
  const auto u = grid.make_field<double>("halocline::test::u");
  Stencil stencil(grid, [](auto a) { return a(0); });
  const auto reduced = [&](Reduction reduction, const auto& value) {
    for (Index i = 0; i < std::ssize(u); ++i) u(i) = value(grid.block().lo[0] + i);
    return stencil.reduce(reduction, [](auto a) { return a(0); }, Kokkos::View<const double*, Kokkos::HostSpace>(u));
  };
  for (const int spread : {0, 30, 300, 1000}) {
    const auto value = [=](Index i) {
      return std::ldexp(noise_at<double>(i), static_cast<int>(i * 7919 % (2 * spread + 1)) - spread);
    };
    ExactSum sum;
    for (Index i = 0; i < 3000; ++i) sum += value(i);
    EXPECT_EQ(reduced(Reduction::sum, value), sum.value()) << spread;
  }
  for (const Reduction reduction : {Reduction::sum, Reduction::min, Reduction::max})
    EXPECT_TRUE(std::isnan(reduced(reduction, [](Index i) { return i == 1234 ? NAN : 1.0; })));
  const auto zeros = [](Index i) { return i % 2 == 0 ? 0.0 : -0.0; };
  EXPECT_TRUE(std::signbit(reduced(Reduction::min, zeros)));
  EXPECT_FALSE(std::signbit(reduced(Reduction::max, zeros)));
}

TEST(Stencil, ATermMayTakeOneViewTwiceAndConstViewsWithConditions) {
  const Grid<2> grid(world(), {30, 20});
  const auto u = grid.make_field<double>("halocline::test::u");
  Kokkos::parallel_for("halocline::test::ones", grid.owned(), [=](Index i, Index j) { u(i, j) = 1; });
  const decltype(u)::const_type fixed = u;
  Stencil stencil(grid, average);
  const auto term = [](auto a, auto b) { return a(-1, 0) + 100 * b(-1, 0); };
  EXPECT_EQ(stencil.reduce(Reduction::sum, term, with_boundary(u, Condition::value(2)), u), 620 + 100 * 580);
  EXPECT_EQ(stencil.reduce(Reduction::sum, term, fixed, with_boundary(fixed, Condition::mirror(-1))), 580 + 100 * 560);
}

TEST(Stencil, ATrialTakesOnlyTheStepsThatWereAskedFor) {
  const Grid<3> grid(world(), {100, 100, 100});
  std::atomic<Index> least = 5000;
  Stencil stencil(grid, [&](auto u, auto cell) {
    if (cell.step < least) least = cell.step;
    return u(-1, 0, 0) + u(0, 1, 0) + u(0, 0, 1);
  });
  stencil.set_step(5000);
  stencil.prepare(100'000, grid.make_field<double>("halocline::test::u"));
  EXPECT_EQ(least, 5000);
}

TEST(Stencil, ItBlocksWhereThatPaysAndSweepsWhereItDoesNot) {
  const Communicator alone = world().split(world().rank());
  const auto pass_steps = [&](Index side, Index steps) {
    const Grid<2> grid(alone, {side, side});
    Stencil stencil(grid, average);
    stencil.prepare(steps, grid.make_field<double>("halocline::test::u"));
    return stencil.plan().pass_steps;
  };
  EXPECT_GE(pass_steps(1500, 60), 8);
  EXPECT_EQ(pass_steps(1500, 1), 1);
  EXPECT_EQ(pass_steps(16, 60), 1);

  const Grid<2> grid(alone, {1500, 1500});
  Stencil warmed_up(grid, average, {.depth = 16});
  warmed_up.advance(1, grid.make_field<double>("halocline::test::u"));
  EXPECT_GE(warmed_up.plan().pass_steps, 8);
}

// Sweeps need only its three arrays, and tiles have more to write than for one level.
TEST(Stencil, TwoTimeLevelsAreSweptWhileTheyNearlyFitTheCache) {
  const Communicator alone = world().split(world().rank());
  const auto pass_steps = [&](Index side) {
    const Grid<2> grid(alone, {side, side}, {.halo_width = 2});
    const auto update = [](auto u, auto before, auto k) {
      const auto ring = [&](int r) { return u(-r, 0) + u(r, 0) + u(0, -r) + u(0, r); };
      return 2 * u(0, 0) - before(0, 0) + k(0, 0) * (16 * ring(1) - ring(2) - 60 * u(0, 0));
    };
    const auto field = [&] { return grid.make_field<float>("halocline::test::u"); };
    Stencil stencil(LightestSpace(), grid, update, {.tile_bytes = 4e6 / LightestSpace().concurrency()});
    stencil.prepare(60, with_previous(field(), field()), field());
    return stencil.plan().pass_steps;
  };
  EXPECT_EQ(pass_steps(300), 1);
  EXPECT_EQ(pass_steps(800), 1);
  EXPECT_GE(pass_steps(2000), 8);
}

TEST(Stencil, ASlowLinkInTheMachineFileDeepensTheHalo) {
  if (world().size() == 1) GTEST_SKIP() << "needs neighbours";
  const Grid<2> grid(world(), {96, 96});
  const auto u = grid.make_field<double>("halocline::test::u");
  const auto messages_at = [&](double beta) {
    Machine machine;
    for (const Mechanism mechanism : all_mechanisms) machine.links[mechanism].one_way.segments = {{0, beta, 1e-12}};
    Stencil stencil(grid, average, {.halo = {.machine = machine}, .pass_steps = 1});
    stencil.advance(96, u);
    std::uint64_t messages = 0;
    for (const Mechanism mechanism : all_mechanisms) messages += world().total(stencil.traffic())[mechanism].messages;
    return messages;
  };
  EXPECT_LT(5 * messages_at(1e-3), messages_at(1e-9));
}

TEST(Stencil, ItsTrafficIsItsSchedules) {
  const Grid<2> grid(world(), {50, 70}, {.periodic = {true, false}});
  const auto u = grid.make_field<double>("halocline::test::u");
  const auto k = grid.make_field<double>("halocline::test::k");
  Machine machine{.compute = {{"stencil", {{.seconds_per_unit = 1e-9}}}}};
  for (const Mechanism mechanism : all_mechanisms) machine.links[mechanism].one_way.segments = {{0, 1e-6, 1e-10}};
  for (const int depth : {1, 3, 7}) {
    Stencil stencil(grid, [](auto a, auto b) { return b(0, 0) * average(a); },
                    {.halo = {.transport = Transport::message}, .depth = depth, .pass_steps = 4});
    stencil.advance(20, with_boundary(u, Condition::mirror()), k);
    const stencil::Form form{.dimensions = 2, .fields = {{}, {stencil::Role::constant, false}}, .reach = {1, 1, 0}};
    const Schedule schedule =
        make_schedule(stencil::Job{form, 20, {4}}, grid.decomposition(), {depth, Transport::message}, 1);
    EXPECT_EQ(world().total(stencil.traffic()), simulate(schedule, world().topology().placement, machine).traffic)
        << depth;
  }
}

TEST(Stencil, ItsKernelsAreLabelled) {
  const Grid<2> grid(world(), {300, 300});
  const auto u = grid.make_field<double>("halocline::test::u");
  const auto labels = labels_during([&] {
    Stencil stencil(grid, average, {.depth = 4, .pass_steps = 4});
    stencil.advance(4, u);
    std::ignore = stencil.reduce(Reduction::max, average, u);
  });
  EXPECT_THAT(labels, testing::Each(testing::StartsWith("halocline::")));
  EXPECT_THAT(labels, testing::Contains("halocline::stencil::tiles"));
}

}  // namespace
}  // namespace halocline::test
