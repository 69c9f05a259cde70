#include <cmath>
#include <limits>

#include <halocline/mpi_models/exact_sum.hpp>

#include "support/helpers.hpp"

namespace halocline::test {
namespace {

using Limits = std::numeric_limits<double>;

double sum_of(const std::vector<double>& terms) {
  ExactSum sum;
  for (const double term : terms) sum += term;
  return sum.value();
}

double any_double(Dice& dice, int least_exponent, int most_exponent) {
  return std::ldexp(dice.coin() ? dice.unit() : -dice.unit(),
                    static_cast<int>(dice.between(least_exponent, most_exponent)));
}

TEST(ExactSum, RoundsTwoTermsAsTheProcessorDoes) {
  Dice dice(1);
  for (int trial = 0; trial < 200'000; ++trial) {
    const int exponent = static_cast<int>(dice.between(-1080, 1024));
    const double a = any_double(dice, exponent, exponent);
    const double b = any_double(dice, exponent - 70, exponent);
    ASSERT_EQ(sum_of({a, b}), a + b) << std::hexfloat << a << " + " << b;
  }
}

TEST(ExactSum, EqualsAnIntegerSumInAnyOrderAndSplit) {
  for (int seed = 0; seed < 50; ++seed) {
    Dice dice(seed);
    const int scale = static_cast<int>(dice.between(-1000, 900));
    __extension__ __int128 exact = 0;
    std::vector<double> terms(dice.between(1, 9000));
    for (double& term : terms) {
      const Index significand = dice.between(seed % 2 == 0 ? 0 : -(Index{1} << 53), Index{1} << 53);
      const int shift = dice.below(50);
      exact += static_cast<decltype(exact)>(significand) * (Index{1} << shift);
      term = std::ldexp(static_cast<double>(significand), shift + scale);
    }
    std::vector<ExactSum> parts(1 + dice.below(5));
    for (const double term : shuffled(dice, terms)) parts[dice.below(static_cast<int>(parts.size()))] += term;
    ExactSum total;
    for (const ExactSum& part : parts) total += part;
    EXPECT_EQ(total.value(), std::ldexp(static_cast<double>(exact), scale)) << "seed " << seed;
  }
}

TEST(ExactSum, TheFarthestBitBreaksATie) {
  EXPECT_EQ(sum_of({1, 0x1p-53}), 1);
  EXPECT_EQ(sum_of({1, 0x1p-53, Limits::denorm_min()}), 1 + 0x1p-52);
  EXPECT_EQ(sum_of({-1 - 0x1p-52, -0x1p-53, Limits::denorm_min()}), -1 - 0x1p-52);
}

TEST(ExactSum, OnlyTheResultCanOverflow) {
  EXPECT_EQ(sum_of({Limits::max(), Limits::max(), 1, -Limits::max(), -Limits::max()}), 1);
  EXPECT_EQ(sum_of(std::vector(5000, -Limits::max())), -HUGE_VAL);
  EXPECT_EQ(sum_of(std::vector(1 << 16, 4 - 0x1p-51)), (4 - 0x1p-51) * (1 << 16));  // the most that a word can gain
}

TEST(ExactSum, SpecialValues) {
  EXPECT_EQ(sum_of({}), 0);
  EXPECT_EQ(sum_of({1, HUGE_VAL}), HUGE_VAL);
  EXPECT_TRUE(std::isnan(sum_of({HUGE_VAL, -HUGE_VAL})));
  EXPECT_TRUE(std::isnan(sum_of({1, NAN})));
}

}  // namespace
}  // namespace halocline::test
