#include <halocline/kernels/product/multiply.hpp>

#include "support/helpers.hpp"
#include "support/world.hpp"
#include "workloads/products/matrices.hpp"

namespace halocline::test {
namespace {

using product::Lines;
using Threads = Kokkos::DefaultHostExecutionSpace;

Lines generated(Index count, Index length, int seed) {
  const Lines lines = product::allocate(Threads{}, "test", count, length);
  product::generate(Threads{}, seed, lines);
  return lines;
}

TEST(Product, EqualsThePlainLoopHoweverOftenItPolls) {
  for (int seed = 0; seed < 40; ++seed) {
    Dice dice(seed);
    const Index columns = dice.coin() ? 1 : dice.between(2, 20);
    const Lines a = generated(dice.between(0, dice.coin() ? 1500 : 40), dice.between(1, 900), 0);
    const Lines b = generated(columns, a.extent_int(1), 1);
    const Lines c = generated(columns, a.extent_int(0), 2);
    product::multiply(Threads{}, a, b, c, [left = dice.below(5)]() mutable { return --left < 0; });
    Index wrong = 0;
    for_each_cell({.hi = {a.extent_int(0), columns, 1}}, [&](const Point& at) {
      double sum = 0;
      for (int k = 0; k < a.extent_int(1); ++k) sum += a(at[0], k) * b(at[1], k);
      wrong += c(at[1], at[0]) == sum ? 0 : 1;
    });
    EXPECT_EQ(wrong, 0) << "seed " << seed;
  }
}

TEST(Product, VerificationFindsOneSlightlyWrongValueOnAnyRank) {
  const drivers::products::Operands operands{.rows = 31, .depth = 50, .columns = 17};
  const Shares blocks = operands.blocks(world().size());
  const Index first = blocks.first(world().rank());
  const Index own = blocks.count(world().rank());
  const drivers::products::Matrices matrices{generated(31, 50, 0), generated(17, 50, 1), generated(17, own, 2), first};
  product::multiply(Threads{}, product::some_of(matrices.a, first, own), matrices.b, matrices.c);
  const auto failure = [&] { return conclude({.world = &world()}, operands, matrices, {.seconds = 1}).failure; };
  EXPECT_EQ(failure(), "");
  if (world().rank() == world().size() - 1) matrices.c(11, 3) += 1e-10;
  EXPECT_THAT(failure(), testing::HasSubstr("the product is wrong"));
}

}  // namespace
}  // namespace halocline::test
