#include <set>

#include <halocline/kernels/perceptron/ensemble.hpp>
#include <halocline/kernels/perceptron/random.hpp>

#include "common/detail/pack_math.hpp"
#include "support/helpers.hpp"
#include "support/labels.hpp"
#include "support/plain_perceptron.hpp"

namespace halocline::test {
namespace {

using namespace perceptron;  // NOLINT(google-build-using-namespace)
using Threads = Kokkos::DefaultHostExecutionSpace;

template <class Real>
class Perceptrons : public testing::Test {
 protected:
  static constexpr bool single = std::is_same_v<Real, float>;
};
using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(Perceptrons, Reals, );

std::vector<double> noise(Dice& dice, Index count) {
  std::vector<double> values(count);
  for (double& value : values) value = static_cast<float>(4 * dice.unit() - 2);
  return values;
}

TYPED_TEST(Perceptrons, TanhIsAccurateEverywhere) {
  double worst = 0;
  const auto check = [&](double at) {
    const auto x = static_cast<TypeParam>(at);
    const double ours = detail::tanh(detail::broadcast(x))[0];
    ASSERT_TRUE(std::isfinite(ours)) << x;
    worst = std::max(worst, std::abs(ours - std::tanh(double{x})));
  };
  for (int i = -200'000; i <= 200'000; ++i) check(i * 1e-4);
  for (const double x : {1e-30, 400.0, 1e30, HUGE_VAL}) check(x), check(-x);
  EXPECT_LT(worst, this->single ? 2e-6 : 1e-15);
}

TYPED_TEST(Perceptrons, PredictAsAPlainLoopDoes) {
  for (int seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const Shape shape{1 + dice.below(40), 1 + dice.below(40)};
    const Index rows = dice.between(1, 600);
    const std::vector<double> table = noise(dice, rows * shape.inputs);
    const Inputs<TypeParam> inputs(Threads{}, table, shape.inputs, false);
    Learners<Threads, TypeParam> learners(Threads{}, shape, 0, dice.between(1, 5));
    learners.draw(seed, rows);
    const Matrix<TypeParam> outputs("outputs", learners.size() + 1, inputs.padded_rows());
    Tally tally(rows, learners.size());
    learners.predict(inputs, outputs, 1, &tally);

    const auto count = static_cast<double>(learners.size());
    std::vector<double> means(rows);
    double squares = 0;
    for (Index i = 0; i < learners.size(); ++i) {
      const Weights weights = learners[i].weights();
      for (Index row = 0; row < rows; ++row) {
        const double output = outputs(1 + i, row);
        ASSERT_NEAR(output, plain_output(shape, weights, &table[row * shape.inputs]), this->single ? 1e-5 : 1e-13);
        means[row] += output / count;
        squares += output * output / count / static_cast<double>(rows);
      }
    }
    for (Index row = 0; row < rows; ++row) ASSERT_NEAR(tally.mean(row), means[row], 0x1p-32);
    EXPECT_NEAR(tally.mean_square(), squares, 1e-12);
  }
}

/// One step over a whole bootstrap, at a rate of 1, subtracts the gradient of the mean of
/// (y - f)^2 + eta (f - y) times the neighbours' sum of (f_j - y).
TYPED_TEST(Perceptrons, GradientsEqualFiniteDifferencesOfTheCoupledLoss) {
  double worst = 0;
  for (int seed = 0; seed < 40; ++seed) {
    Dice dice(seed);
    const Shape shape{1 + dice.below(20), 1 + dice.below(24)};
    const Index rows = dice.between(1, 70);
    const Descent descent{dice.below(4), dice.unit(), {1, 1}};
    const std::vector<double> table = noise(dice, rows * shape.inputs);
    const Inputs<TypeParam> inputs(Threads{}, table, shape.inputs, true);
    const Matrix<TypeParam> y("targets", 1, rows);
    const Matrix<TypeParam> others("outputs", 2 * descent.order + 1, inputs.padded_rows());
    for (const auto& view : {y, others}) std::ranges::copy(noise(dice, static_cast<Index>(view.span())), view.data());
    std::vector<std::uint32_t> bootstrap(rows);
    draw_bootstrap(seed, 7, bootstrap);

    const auto loss = [&](const Weights& weights) {
      double sum = 0;
      for (const std::size_t row : bootstrap) {
        const double error = plain_output(shape, weights, &table[row * shape.inputs]) - y(0, row);
        sum += error * error;
        for (int j = 0; j <= 2 * descent.order; ++j)
          sum += j == descent.order ? 0 : descent.eta * error * (double{others(j, row)} - y(0, row));
      }
      return sum / static_cast<double>(rows);
    };
    Learners<Threads, TypeParam> learner(Threads{}, shape, 7, 8, rows);
    learner.draw(seed, rows);
    const Weights before = learner[0].weights();
    learner.adjust(inputs, y, others, descent);
    const Weights after = learner[0].weights();
    for (std::size_t i = 0; i < before.size(); ++i) {
      Weights up = before;
      Weights down = before;
      up[i] += 1e-5;
      down[i] -= 1e-5;
      const double gap = std::abs(before[i] - after[i] - (loss(up) - loss(down)) / 2e-5);
      ASSERT_LT(gap, this->single ? 5e-5 : 1e-8) << "seed " << seed << ", weight " << i;
      worst = std::max(worst, gap);
    }
  }
  std::cout << "the largest difference is " << worst << '\n';
}

TEST(Bootstraps, AreUniformAndIndependent) {
  constexpr int rows = 20'000;
  std::array<std::set<std::uint32_t>, 3> drawn;
  for (int i = 0; i < 3; ++i) {
    std::vector<std::uint32_t> bootstrap(rows);
    draw_bootstrap(i / 2, i % 2, bootstrap);
    drawn[i] = {bootstrap.begin(), bootstrap.end()};
    EXPECT_LT(*drawn[i].rbegin(), std::uint32_t{rows});
    EXPECT_NEAR(static_cast<double>(drawn[i].size()) / rows, 1 - std::exp(-1), 0.01);
  }
  for (const auto& other : std::span(drawn).subspan(1)) {
    const auto common = std::ranges::count_if(other, [&](std::uint32_t row) { return drawn[0].contains(row); });
    EXPECT_NEAR(static_cast<double>(common) / rows, std::pow(1 - std::exp(-1), 2), 0.015);
  }
}

TEST(Friedman, HasItsKnownMeanVarianceAndNoise) {
  constexpr int rows = 100'000;
  double mean = 0;
  double square = 0;
  double noise_square = 0;
  for (int row = 0; row < rows; ++row) {
    const auto x = friedman_row(3, row);
    const double smooth = 10 * std::sin(M_PI * x[0] * x[1]) + 20 * std::pow(x[2] - 0.5, 2) + 10 * x[3] + 5 * x[4];
    mean += x.back() / rows;
    square += x.back() * x.back() / rows;
    noise_square += std::pow(x.back() - smooth, 2) / rows;
  }
  EXPECT_NEAR(mean, 14.413, 0.06);
  EXPECT_NEAR(square - mean * mean, 23.83 + 1, 0.4);
  EXPECT_NEAR(noise_square, 1, 0.02);
}

TEST(PerceptronKernels, AreLabelled) {
  const auto labels = labels_during([] {
    const Inputs<float> inputs(Threads{}, std::vector{1.0, 2.0}, 1, true);
    Learners<Threads, float> learners(Threads{}, {}, 0, 1, 2);
    learners.draw(0, 2);
    learners.predict(inputs, {}, 0, nullptr);
  });
  EXPECT_THAT(labels,
              testing::AllOf(testing::SizeIs(3), testing::Each(testing::StartsWith("halocline::perceptron::"))));
}

}  // namespace
}  // namespace halocline::test
