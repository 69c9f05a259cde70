#include <cmath>

#include <halocline/mpi_models/link_fit.hpp>

#include "support/helpers.hpp"

namespace halocline::test {
namespace {

using testing::HasSubstr;

Curve paper_hybrid() {
  return {.segments = {{0, 2.8622e-6, 1.7e-9}, {1024, 0.9252e-6, 2.2e-9}, {32768, 33.1205e-6, 2.6e-9}}};
}

std::vector<Sample> powers_of_two(const Curve& curve) {
  std::vector<Sample> samples;
  for (std::int64_t bytes = 1; bytes <= 1 << 22; bytes *= 2) samples.push_back({bytes, curve.seconds(bytes)});
  return samples;
}

void expect_same(const Curve& fitted, const Curve& truth, double tolerance) {
  ASSERT_EQ(fitted.segments.size(), truth.segments.size());
  for (std::size_t i = 0; i < truth.segments.size(); ++i) {
    const auto [from_bytes, beta, tau] = truth.segments[i];
    EXPECT_NEAR(fitted.segments[i].from_bytes, from_bytes, tolerance * static_cast<double>(from_bytes));
    EXPECT_NEAR(fitted.segments[i].beta, beta, tolerance * beta);
    EXPECT_NEAR(fitted.segments[i].tau, tau, tolerance * tau);
  }
}

TEST(Curve, UsesTheLastSegmentThatHasBegun) {
  EXPECT_DOUBLE_EQ(paper_hybrid().seconds(1023), 2.8622e-6 + 1023 * 1.7e-9);
  EXPECT_DOUBLE_EQ(paper_hybrid().seconds(1024), 0.9252e-6 + 1024 * 2.2e-9);
}

TEST(LinkFit, RecoversThePapersBreakpointsAndNoMore) {
  expect_same(fit_curve(powers_of_two(paper_hybrid())), paper_hybrid(), 1e-9);
}

TEST(LinkFit, TakesGivenBreaks) {
  expect_same(fit_curve(powers_of_two(paper_hybrid()), std::vector<std::int64_t>{1024, 32768}), paper_hybrid(), 1e-9);
  EXPECT_THAT(message_of([] { fit_curve(powers_of_two(paper_hybrid()), std::vector<std::int64_t>{1 << 23}); }),
              HasSubstr("from 8388608 bytes has 0"));
}

TEST(LinkFit, PoolsRepeatsByTheirMedian) {
  std::vector<Sample> samples;
  for (const double factor : {1.0, 40.0, 1.0}) {
    for (const Sample& sample : powers_of_two(paper_hybrid()))
      samples.push_back({sample.bytes, factor * sample.seconds});
  }
  expect_same(fit_curve(samples), paper_hybrid(), 1e-9);
}

TEST(LinkFit, FindsAJumpAmongThousandsOfNoisySizes) {
  const Curve truth{.segments = {{0, 2e-6, 1e-9}, {12000, 30e-6, 0.5e-9}}};
  Dice dice(3);
  std::vector<Sample> samples;
  for (int i = 0; i < 6000; ++i) {
    const auto bytes = static_cast<std::int64_t>(std::exp2(22 * dice.unit()));
    samples.push_back({bytes, truth.seconds(bytes) * (0.97 + 0.06 * dice.unit())});
  }
  expect_same(fit_curve(samples), truth, 0.02);
}

TEST(LinkFit, NoLineOnAFineMeshIsBetterThanItsOwn) {
  for (int seed = 0; seed < 30; ++seed) {
    Dice dice(seed);
    std::vector<Sample> samples;
    for (std::int64_t bytes = 0; bytes < 9; ++bytes)
      samples.push_back({bytes, 1 + 3 * dice.unit() + static_cast<double>(seed % 3 * bytes * bytes) / 9});
    const Curve fitted = fit_curve(samples, {});
    EXPECT_GE(fitted.segments[0].beta, 0);
    EXPECT_GE(fitted.segments[0].tau, 0);
    for_each_cell({.hi = {100, 100, 1}}, [&](const Point& at) {
      const Curve other{.segments = {{0, 0.04 * static_cast<double>(at[0]), 0.03 * static_cast<double>(at[1])}}};
      ASSERT_LE(mean_error(fitted, samples), mean_error(other, samples) + 1e-12) << "seed " << seed;
    });
  }
}

TEST(LinkFit, KeepsToSixSegmentsOfThreeSizesOnErraticTimes) {
  Dice dice(5);
  std::vector<Sample> samples = powers_of_two(paper_hybrid());
  for (Sample& sample : samples) sample.seconds = std::exp(5 * dice.unit());
  const Curve fitted = fit_curve(samples);
  EXPECT_LE(fitted.segments.size(), 6);
  for (std::size_t i = 0; i < fitted.segments.size(); ++i) EXPECT_GE(samples_in(fitted, i).size(), 3);
}

TEST(LinkFit, RefusesTooFewSizesAndImpossibleTimes) {
  EXPECT_THAT(message_of([] { fit_curve({{1, 1}, {1, 2}, {2, 2}}); }), HasSubstr("there are 2"));
  EXPECT_THAT(message_of([] { fit_curve({{1, 1}, {2, 0}, {3, 2}}); }), HasSubstr("2 bytes"));
}

}  // namespace
}  // namespace halocline::test
