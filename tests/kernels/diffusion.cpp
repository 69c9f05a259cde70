#include <cmath>
#include <numbers>
#include <thread>

#include <halocline/kernels/diffusion.hpp>
#include <halocline/kernels/spaces.hpp>

#include "support/helpers.hpp"
#include "support/labels.hpp"

namespace halocline::test {
namespace {

using Threads = Kokkos::DefaultHostExecutionSpace;
using Values = std::vector<double>;

template <int Dim>
Field<Dim> view_of(Values& values, const Point& extents) {
  if constexpr (Dim == 2) return Field<2>(values.data(), extents[0], extents[1]);
  if constexpr (Dim == 3) return Field<3>(values.data(), extents[0], extents[1], extents[2]);
}

/// The target after one pass; it starts as -1 everywhere.
template <int Dim, class Space>
Values after(const Diffusion<Space, Dim>& kernel, const DiffusionPass& pass, Values from, const Point& extents) {
  Values to(from.size(), -1);
  kernel.advance(Space{}, pass, view_of<Dim>(from, extents), view_of<Dim>(to, extents));
  return to;
}

/// Any box of any domain. What the pass may not read is not a number.
template <int Dim>
void check_random_passes(const std::vector<Point>& limits, int trials) {
  constexpr double rate = 0.49 / Dim;
  const Diffusion<Threads, Dim> threaded(Threads{}, rate);
  const Diffusion<LightestSpace, Dim> serial(LightestSpace{}, rate);
  for (int seed = 0; seed < trials; ++seed) {
    Dice dice(seed);
    Point extents{1, 1, 1};
    DiffusionPass pass{.box = {.hi = extents}, .steps = 1 + dice.below(dice.coin() ? 3 : max_pass_steps(Dim))};
    for (int axis = 0; axis < Dim; ++axis) {
      extents[axis] = dice.between(1, limits[seed % limits.size()][axis]);
      pass.box.lo[axis] = dice.coin() ? 0 : dice.between(0, extents[axis] - 1);
      pass.box.hi[axis] = dice.coin() ? extents[axis] : dice.between(pass.box.lo[axis] + 1, extents[axis]);
    }
    pass.domain = {.hi = extents};
    Values start(pass.domain.cells());
    for (double& value : start) value = dice.unit();
    const Values expected = plain_diffusion(start, extents, Dim, rate, pass.steps, false);

    Values stepwise = start;
    for (int step = 0; step < pass.steps; ++step)
      stepwise = after(serial, {pass.domain, pass.domain, 1}, stepwise, extents);
    for (const Box& unread : subtract(pass.domain, grow(pass.box, pass.steps, pass.domain))) {
      for_each_cell(unread, [&](const Point& cell) { start[ravel(cell, extents)] = NAN; });
    }
    const Values result = after(threaded, pass, start, extents);
    ASSERT_EQ(result, after(serial, pass, start, extents)) << "seed " << seed;
    Index wrong = 0;
    for_each_cell(pass.domain, [&](const Point& cell) {
      const Index i = ravel(cell, extents);
      const bool right = contains(pass.box, cell)
                             ? std::abs(result[i] - expected[i]) < 1e-14 && result[i] == stepwise[i]
                             : result[i] == -1;
      wrong += right ? 0 : 1;
    });
    ASSERT_EQ(wrong, 0) << "seed " << seed;
  }
}

TEST(Diffusion, EqualsThePlainLoopAndHasOneSetOfBitsIn2D) {
  check_random_passes<2>({{6, 6, 1}, {90, 90, 1}, {70, 2200, 1}}, 300);
}

TEST(Diffusion, EqualsThePlainLoopAndHasOneSetOfBitsIn3D) {
  check_random_passes<3>({{5, 5, 5}, {24, 24, 24}, {14, 150, 20}, {8, 80, 600}}, 200);
}

TEST(Diffusion, AnEigenmodeDecaysAtItsAnalyticRate) {
  const Point extents{50, 700, 1};
  const Box all{.hi = extents};
  const auto angle = [&](int axis) { return 3 * std::numbers::pi / static_cast<double>(extents[axis] + 1); };
  Values mode(all.cells());
  for_each_cell(all, [&](const Point& cell) {
    mode[ravel(cell, extents)] =
        std::sin(angle(0) * static_cast<double>(cell[0] + 1)) * std::sin(angle(1) * static_cast<double>(cell[1] + 1));
  });
  const double decay = std::pow(1 + 0.2 * (2 * std::cos(angle(0)) + 2 * std::cos(angle(1)) - 4), 30);
  const Values result = after(Diffusion<Threads, 2>(Threads{}, 0.2), {all, all, 30}, mode, extents);
  for (std::size_t i = 0; i < mode.size(); ++i) ASSERT_NEAR(result[i], decay * mode[i], 1e-13);
}

TEST(Diffusion, PollsOnTheCallingThreadAndLabelsItsKernels) {
  const Field<2> from("from", 600, 600);
  const Field<2> to("to", 600, 600);
  const Box all{.hi = {600, 600, 1}};
  const Diffusion<Threads, 2> kernel(Threads{}, 0.1);
  const auto labels = labels_during([&] {
    for (const int steps : {1, 8}) {
      std::set<std::thread::id> pollers;
      kernel.advance(Threads{}, {all, all, steps}, from, to, [&] { pollers.insert(std::this_thread::get_id()); });
      EXPECT_THAT(pollers, testing::ElementsAre(std::this_thread::get_id()));
    }
  });
  EXPECT_THAT(labels, testing::ElementsAre("halocline::stencil::sweep", "halocline::stencil::tiles"));
}

TEST(Diffusion, RefusesAPassThatLeavesTheField) {
  const Diffusion<Threads, 2> kernel(Threads{}, 0.1);
  const auto complaint = [&](const DiffusionPass& pass) {
    return message_of<Error>([&] { after(kernel, pass, Values(64), {8, 8, 1}); });
  };
  const Box inner{{1, 1, 0}, {7, 7, 1}};
  EXPECT_THAT(complaint({inner, {{-9, -9, 0}, {99, 99, 1}}, 2}), testing::HasSubstr("reads cells [-1, 9) of 8"));
  EXPECT_THAT(complaint({inner, inner, 33}), testing::HasSubstr("not 33"));
}

}  // namespace
}  // namespace halocline::test
