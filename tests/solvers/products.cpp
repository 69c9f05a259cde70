#include <halocline/kernels/product/multiply.hpp>
#include <halocline/solvers/products/multiply.hpp>

#include "support/helpers.hpp"
#include "support/world.hpp"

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
  const products::Shape shape{.rows = 31, .depth = 50, .columns = 17};
  const Shares blocks = shape.blocks(world().size());
  const Index first = blocks.first(world().rank());
  const Index own = blocks.count(world().rank());
  const products::Matrices matrices{generated(31, 50, 0), generated(17, 50, 1), generated(17, own, 2), first};
  product::multiply(Threads{}, product::some_of(matrices.a, first, own), matrices.b, matrices.c);
  EXPECT_TRUE(verify(Threads{}, world(), shape, matrices).holds());
  if (world().rank() == world().size() - 1) matrices.c(11, 3) += 1e-10;
  EXPECT_FALSE(verify(Threads{}, world(), shape, matrices).holds());
}

TEST(Product, OfTheCallersOwnViewsEqualsThePlainLoop) {
  for (int seed = 0; seed < 20; ++seed) {
    Dice dice(seed);
    const Index rows = dice.between(1, dice.coin() ? 3 : 90);
    const Index depth = dice.between(1, 70);
    const Index columns = dice.coin() ? 1 : dice.between(2, 200);
    const Index here = world().rank() == 0 ? 1 : 0;
    const Lines a = generated(here * rows, depth, 0);
    const Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace> b("halocline::test::b", here * depth, columns);
    std::generate_n(b.data(), b.size(), [&] { return dice.below(17) - 8; });
    const Lines wide = generated(here * rows, columns + 2, 1);
    const auto c = Kokkos::subview(wide, Kokkos::ALL, std::pair<Index, Index>(1, columns + 1));
    products::multiply(Threads{}, world(), a, b, c);

    Index wrong = 0;
    for_each_cell({.hi = {here * rows, columns, 1}}, [&](const Point& at) {
      double sum = 0;
      for (Index k = 0; k < depth; ++k) sum += a(at[0], k) * b(k, at[1]);
      wrong += c(at[0], at[1]) == sum ? 0 : 1;
    });
    EXPECT_EQ(wrong, 0) << "seed " << seed;
  }
  const Lines a = generated(2, 3, 0);
  EXPECT_EQ(message_of<InputError>([&] { products::multiply(Threads{}, world(), a, a, a); }),
            "cannot multiply 2x3 by 2x3 into 2x3");
}

}  // namespace
}  // namespace halocline::test
