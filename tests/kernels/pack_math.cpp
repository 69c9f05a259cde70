// exp and log against the C library's in long double.

#include "common/detail/pack_math.hpp"

#include <cfloat>

#include "support/helpers.hpp"

namespace halocline::test {
namespace {

using detail::Pack;

double exp_of(double x) { return detail::exp(detail::broadcast(x))[detail::lanes - 1]; }
double log_of(double x) { return detail::log(detail::broadcast(x))[detail::lanes - 1]; }

/// The worst error, in ulp, at a million points that `draw` gives.
template <class Ours, class Exact, class Draw>
double worst_error(Ours ours, Exact exact, Draw draw) {
  double worst = 0;
  for (int i = 0; i < 1'000'000 / detail::lanes; ++i) {
    const Pack x = detail::make_pack([&](int) { return draw(); });
    const Pack y = ours(x);
    for (int lane = 0; lane < detail::lanes; ++lane) {
      const long double expected = exact(static_cast<long double>(x[lane]));
      const auto error =
          static_cast<double>(std::abs(y[lane] - expected) / std::ldexp(1.0L, std::ilogb(expected) - 52));
      worst = std::isnan(error) ? HUGE_VAL : std::max(worst, error);
    }
  }
  return worst;
}

TEST(PackMath, ExpIsWithinTwoUlpOverItsRange) {
  Dice dice(1);
  for (const auto& [low, high] :
       {std::pair{-708.39, 709.78}, {-708.396, -707}, {709, 709.782}, {-1, 1}, {-1e-9, 1e-9}}) {
    const double worst = worst_error([](Pack x) { return detail::exp(x); }, [](long double x) { return std::exp(x); },
                                     [&, from = low, to = high] { return std::lerp(from, to, dice.unit()); });
    EXPECT_LT(worst, 2) << low << " to " << high;
  }
}

TEST(PackMath, LogIsWithinTwoUlpOverItsRange) {
  Dice dice(2);
  const auto worst = [](auto draw) {
    return worst_error([](Pack x) { return detail::log(x); }, [](long double x) { return std::log(x); }, draw);
  };
  EXPECT_LT(worst([&] { return std::ldexp(1 + dice.unit(), static_cast<int>(dice.between(-1074, 1023))); }), 2);
  EXPECT_LT(worst([&] { return 0.5 + 1.5 * dice.unit(); }), 2);
  EXPECT_LT(worst([&] { return 1 + (dice.coin() ? 1 : -1) * std::ldexp(1 + dice.unit(), -2 - dice.below(50)); }), 2);
}

TEST(PackMath, EndsAndSpecialValues) {
  EXPECT_EQ(exp_of(0), 1);
  for (const double x : {-708.4, -1e5, -1e300, -HUGE_VAL}) EXPECT_EQ(exp_of(x), 0) << x;
  for (const double x : {709.79, 1e5, 1e300, HUGE_VAL}) EXPECT_EQ(exp_of(x), HUGE_VAL) << x;
  EXPECT_DOUBLE_EQ(exp_of(709.782712893384), std::exp(709.782712893384));
  EXPECT_DOUBLE_EQ(exp_of(-708.3964185322641), std::exp(-708.3964185322641));
  EXPECT_EQ(log_of(1), 0);
  EXPECT_EQ(log_of(0), -HUGE_VAL);
  EXPECT_EQ(log_of(HUGE_VAL), HUGE_VAL);
  for (const double x : {DBL_MAX, DBL_MIN, DBL_TRUE_MIN}) EXPECT_DOUBLE_EQ(log_of(x), std::log(x));
  for (const double y : {exp_of(NAN), log_of(NAN), log_of(-1), log_of(-HUGE_VAL)}) EXPECT_TRUE(std::isnan(y));
}

}  // namespace
}  // namespace halocline::test
