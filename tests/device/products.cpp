#include <halocline/solvers/products/device_multiplier.hpp>
#include <halocline/solvers/products/multiply.hpp>

#include "support/helpers.hpp"
#include "support/tested_space.hpp"
#include "support/world.hpp"

namespace halocline::test {
namespace {

/// Generated values have exact products, so the host's BLAS and the plain loop must give the very same.
Index wrong_in_product(const products::Shape& shape) {
  const Kokkos::DefaultHostExecutionSpace host;
  const Index here = world().rank() == 0 ? 1 : 0;
  const auto generated = [&](Index rows, Index columns, int seed) {
    const product::Lines lines = product::allocate(host, "test", here * rows, columns);
    product::generate(host, seed, lines);
    return lines;
  };
  const product::Lines a = generated(shape.rows, shape.depth, 0);
  const product::Lines b = generated(shape.depth, shape.columns, 1);
  const product::Lines c = generated(shape.rows, shape.columns, 2);
  const product::Lines by_twin = generated(shape.rows, shape.columns, 3);
  products::multiply(host, world(), a, b, c, products::on_device(instance()));
  products::multiply(host, world(), a, b, by_twin);
  Index wrong = 0;
  for_each_cell({.hi = {here * shape.rows, shape.columns, 1}}, [&](const Point& at) {
    double sum = 0;
    for (Index k = 0; k < shape.depth; ++k) sum += a(at[0], k) * b(k, at[1]);
    wrong += c(at[0], at[1]) == sum && by_twin(at[0], at[1]) == sum ? 0 : 1;
  });
  return wrong;
}

TEST(DeviceProduct, EqualsThePlainLoopAndTheHosts) {
  for (int seed = 0; seed < 20; ++seed) {
    Dice dice(seed);
    const products::Shape shape{dice.between(1, dice.coin() ? 3 : 90), dice.between(1, 70),
                                dice.between(1, dice.coin() ? 5 : 200)};
    EXPECT_EQ(wrong_in_product(shape), 0) << "seed " << seed;
  }
}

TEST(DeviceProduct, TakesALargeBlockInPieces) {
  if (world().size() > 1) GTEST_SKIP() << "one rank's matter";
  EXPECT_EQ(wrong_in_product({2101, 2100, 1}), 0);
}

}  // namespace
}  // namespace halocline::test
