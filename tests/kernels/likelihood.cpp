// The likelihood against a plain loop, and its derivatives against differences.

#include <fmt/ranges.h>

#include <halocline/kernels/likelihood/likelihood.hpp>
#include <halocline/kernels/spaces.hpp>

#include "support/labels.hpp"
#include "support/plain_shapes.hpp"

namespace halocline::test {
namespace {

using namespace likelihood;  // NOLINT(google-build-using-namespace)
using Threads = Kokkos::DefaultHostExecutionSpace;

/// Events anywhere in the ranges, with weights of either sign.
struct Table {
  int observables;
  bool weighted;
  Values numbers;

  Table(Dice& dice, const Model& model, Index count, bool with_weights)
      : observables(static_cast<int>(model.ranges.size())), weighted(with_weights) {
    for (Index i = 0; i < count * stride(); ++i)
      numbers.push_back(i % stride() < observables ? 1 + 2 * dice.unit() : weighted ? 2 * dice.unit() - 0.2 : 1);
  }

  [[nodiscard]] int stride() const { return observables + 1; }

  [[nodiscard]] Events share(const Deal& deal = {}) const {
    Values own;
    for (Index i = 0; i < std::ssize(numbers); ++i) {
      if (deal.owner(i / stride()) == deal.rank) own.push_back(numbers[i]);
    }
    const Events events(std::ssize(own) / stride(), observables, weighted);
    copy_events(Threads{}, own, stride(), events);
    return events;
  }
};

void alone(std::span<ExactSum>) {}

double plain_nll(const RandomModel& random, const Table& table) {
  Values totals(table.numbers.size() / table.stride());
  long double nll = 0;
  for (const Species& species : random.model.species) {
    const double yield = species.yield.at(random.values);
    nll += yield;
    Values products(totals.size(), yield);
    for (int i = 0; i < table.observables; ++i) {
      const auto density = plain_density(species.densities[i], random.values);
      for (std::size_t event = 0; event < totals.size(); ++event)
        products[event] *= density(table.numbers[event * table.stride() + i]);
    }
    std::ranges::transform(totals, products, totals.begin(), std::plus{});
  }
  for (std::size_t event = 0; event < totals.size(); ++event)
    nll -= table.numbers[(event + 1) * table.stride() - 1] * std::log(totals[event]);
  return static_cast<double>(nll);
}

void check(const RandomModel& random, const Table& table) {
  Likelihood likelihood(Threads{}, random.model, table.share());
  const auto at = [&](const Values& values, int order) {
    return likelihood.evaluate(Threads{}, values, {order}, alone);
  };
  const Evaluation exact = at(random.values, 2);
  const double size = static_cast<double>(exact.events) + 500;
  EXPECT_EQ(std::pair(exact.events, exact.bad_events), std::pair(std::ssize(table.numbers) / table.stride(), Index{0}));
  EXPECT_NEAR(exact.nll.value, plain_nll(random, table), 1e-9 * size);
  EXPECT_EQ(exact.nll.value, at(random.values, 0).nll.value);
  EXPECT_EQ(exact.nll.gradient, at(random.values, 1).nll.gradient);

  for (int i = 0; i < random.model.parameters; ++i) {
    const double step = 1e-7 * (1 + std::abs(random.values[i]));
    const auto moved = [&](double by) {
      Values values = random.values;
      values[i] += by;
      return at(values, 1).nll;
    };
    const Taylor above = moved(step);
    const Taylor below = moved(-step);
    const auto expect_near = [&](double analytic, double difference) {
      EXPECT_NEAR(analytic, difference / (2 * step), 1e-6 * std::abs(analytic) + 2e-14 * size / step) << "by " << i;
    };
    expect_near(exact.nll.gradient[i], above.value - below.value);
    for (int j = 0; j <= i; ++j)
      expect_near(exact.nll.hessian[pair_index(i, j)], above.gradient[j] - below.gradient[j]);
  }
}

TEST(Likelihood, EveryShapesDerivativesEqualDifferences) {
  Dice dice(1);
  for (const Shape* shape : all_shapes()) {
    for (int trial = 0; trial < 25; ++trial) {
      const RandomModel random(dice, *shape);
      SCOPED_TRACE(fmt::format("{} {}", shape->name, random.values));
      check(random, Table(dice, random.model, 300, false));
    }
  }
}

TEST(Likelihood, AnyModelAndAnyNumberOfEvents) {
  for (int seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const RandomModel random(dice);
    const std::array<Index, 6> counts{1, tile_events - 1, tile_events, block_events + 1, 700, 2500};
    check(random, Table(dice, random.model, counts[seed % counts.size()], dice.coin()));
  }
}

TEST(Likelihood, ScoresAreTheProductsOfEachEventsGradient) {
  Dice dice(5);
  const RandomModel random(dice);
  const Table table(dice, random.model, 150, true);
  const int n = random.model.parameters;
  const auto gradient = [&](const Table& events) {
    return Likelihood(Threads{}, random.model, events.share())
        .evaluate(Threads{}, random.values, {1}, alone)
        .nll.gradient;
  };
  Table one = table;
  one.numbers.clear();
  const Values of_yields = gradient(one);
  Values expected(pair_count(n));
  for (auto event = table.numbers.begin(); event != table.numbers.end(); event += table.stride()) {
    one.numbers.assign(event, event + table.stride());
    const double w = std::exchange(one.numbers.back(), 1);
    const Values g = gradient(one);
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j <= i; ++j) expected[pair_index(i, j)] += w * w * (g[i] - of_yields[i]) * (g[j] - of_yields[j]);
    }
  }
  Likelihood likelihood(Threads{}, random.model, table.share());
  ASSERT_GT(n, 3);
  EXPECT_THAT(likelihood.evaluate(Threads{}, random.values, {1, true}, alone).scores,
              testing::Pointwise(testing::DoubleNear(1e-8), expected));
}

TEST(Likelihood, NoSplitChangesABit) {
  Dice dice(6);
  const RandomModel random(dice);
  const Table table(dice, random.model, 7 * block_events + 77, true);
  const LightestSpace serial;
  const Evaluation whole = Likelihood(serial, random.model, table.share()).evaluate(serial, random.values, {2}, alone);
  for (const int ranks : {1, 2, 3, 11}) {
    std::vector<ExactSum> so_far;
    Evaluation last;
    for (int rank = 0; rank < ranks; ++rank) {
      Likelihood part(Threads{}, random.model, table.share({rank, ranks}));
      last = part.evaluate(Threads{}, random.values, {2}, [&](std::span<ExactSum> sums) {
        so_far.resize(sums.size());
        for (std::size_t i = 0; i < sums.size(); ++i) so_far[i] = sums[i] += so_far[i];
      });
    }
    EXPECT_EQ(std::tie(last.events, last.nll.value, last.nll_remainder, last.nll.gradient, last.nll.hessian),
              std::tie(whole.events, whole.nll.value, whole.nll_remainder, whole.nll.gradient, whole.nll.hessian));
  }
}

TEST(Likelihood, ItsSumLosesNothingToRounding) {
  // Terms a thousand million million times the rest cancel, and those that came between them survive.
  const Model flat{.ranges = {{0, 1}}, .species = {{{.constant = 2}, {{Term{.shape = shape_named("polynomial")}}}}}};
  Dice dice(7);
  Table table(dice, flat, 1000, false);
  table.weighted = true;
  table.numbers[1] = 0x1p60;
  table.numbers[2 * 800 + 1] = -0x1p60;
  const Evaluation found = Likelihood(Threads{}, flat, table.share()).evaluate(Threads{}, {}, {}, alone);
  EXPECT_NEAR(found.nll.value, 2 - 998 * std::log(2), 1e-10);
}

TEST(Likelihood, CountsTheEventsWhereTheDensityIsNotPositive) {
  const Term line{.shape = shape_named("polynomial"), .arguments = {{.parameter = 0}}};
  const Model model{.parameters = 1, .ranges = {shape_range}, .species = {{{.constant = 1}, {{line}}}}};
  Dice dice(8);
  Table table(dice, model, 3000, true);
  table.numbers[0] = 2.9;
  table.numbers[1] = 0;  // an event without weight cannot be bad
  std::vector<Index> beyond;
  for (Index event = 1; event < 3000; ++event) {
    if (table.numbers[2 * event] > 2.5) beyond.push_back(event);
  }
  Likelihood likelihood(Threads{}, model, table.share());
  const auto evaluate = [&] {
    EXPECT_EQ(likelihood.evaluate(Threads{}, {-0.4}, {}, alone).bad_events, std::ssize(beyond));
  };
  EXPECT_THAT(labels_during(evaluate), testing::Contains("halocline::likelihood::constants"));
  EXPECT_THAT(labels_during(evaluate), testing::ElementsAre("halocline::likelihood::evaluate"));
  EXPECT_EQ(likelihood.first_bad_event(), beyond[0]);
}

}  // namespace
}  // namespace halocline::test
