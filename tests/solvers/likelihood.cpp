// Whole fits on the job's ranks: their statistics, and their bits against one rank's.

#include <fmt/format.h>

#include <halocline/solvers/likelihood/toys.hpp>

#include "support/helpers.hpp"
#include "support/world.hpp"
#include "workloads/execution.hpp"
#include "workloads/mlfit/run.hpp"

namespace halocline::test {
namespace {

using namespace drivers::mlfit;  // NOLINT(google-build-using-namespace)
using namespace likelihood;      // NOLINT(google-build-using-namespace)
using drivers::Backend;

constexpr int samples = 200;

/// Fits `samples` samples, which the ranks share out, and expects each parameter's pulls to have mean 0 and width 1.
/// Among dozens of such checks, chance alone gives three standard errors.
template <class MakeSample>
void expect_unit_pulls(const MakeSample& make_sample) {
  std::vector<Parameter> parameters;
  std::vector<ExactSum> sums;
  for (int seed = world().rank(); seed < samples; seed += world().size()) {
    const Dataset data = make_sample(seed);
    Objective objective({}, data);
    const Fit fit = fit_model(objective, {});
    EXPECT_EQ(fit.failure, "") << "seed " << seed;
    parameters = objective.parameters();
    sums.resize(2 * parameters.size());
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const double pull = (fit.estimates[i].value - *parameters[i].truth) / fit.estimates[i].error.value_or(NAN);
      sums[2 * i] += pull;
      sums[2 * i + 1] += pull * pull;
    }
  }
  world().add_up(sums);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const double mean = sums[2 * i].value() / samples;
    const double width = std::sqrt((sums[2 * i + 1].value() - samples * mean * mean) / (samples - 1));
    if (world().rank() == 0) fmt::print("{:14} mean {:+.3f}  width {:.3f}\n", parameters[i].name, mean, width);
    EXPECT_NEAR(mean, 0, 3.5 / std::sqrt(samples)) << parameters[i].name;
    EXPECT_NEAR(width, 1, 3.5 / std::sqrt(2 * samples)) << parameters[i].name;
  }
}

TEST(Pulls, OfTheBenchmarkModel) {
  expect_unit_pulls([truth = Truth(benchmark_model(), 20'000)](int seed) { return truth.draw({}, seed, true); });
}

TEST(Pulls, OfEventsWeightedForAnEfficiency) {
  const NamedModel file = parse_model(R"toml(
    observables = { x = [0, 10] }
    species.peak = { yield = "n_peak", x = "gauss(mu, sigma)" }
    species.rest = { yield = "n_rest", x = "exponential(c)" }
    [parameters]
    n_peak = { start = 0.5, truth = 0.3, per_event = true }
    n_rest = { start = 0.5, truth = 0.7, per_event = true }
    mu = { start = 4.5, truth = 4 }
    sigma = { start = 1, truth = 0.8 }
    c = { start = 0, truth = -0.2 })toml",
                                      "model");
  expect_unit_pulls([truth = Truth(file, 20'000)](int seed) {
    Dataset data = truth.draw({}, seed, true);
    likelihood::Sample& sample = data.samples[0];
    Dice dice(seed);
    Values seen;
    sample.census = {.equal_weights = false};
    for (Index event = 0; event < sample.own.count; ++event) {
      const double x = sample.own(event, 0);
      const double weight = 1 + x * x / 4;
      if (dice.unit() * weight > 1) continue;
      seen.insert(seen.end(), {x, weight});
      ++sample.census.events;
      sample.census.weights += weight;
      sample.census.squared_weights += weight * weight;
    }
    sample.own = likelihood::Events(sample.census.events, 1, true);
    copy_events(LightestSpace{}, seen, 2, sample.own);
    return data;
  });
}

TEST(Layouts, GiveTheBitsOfOneThread) {
  const Communicator alone = world().split(world().rank());
  for (const Index events : {2, 1024, 2100, 9000}) {
    for (const bool numeric : {false, true}) {
      if (numeric && events != 2100) continue;  // it takes fifty times the passes
      const Problem problem{{benchmark_model(), {.numeric_gradient = numeric}}, {.events = events}};
      const drivers::Outcome ours = run_problem({Backend::openmp, &world()}, problem);
      const drivers::Outcome theirs = run_problem({Backend::serial, &alone}, problem);
      EXPECT_EQ(ours.checksum, theirs.checksum) << events;
      EXPECT_EQ(ours.result.dump(), theirs.result.dump()) << events;
      EXPECT_TRUE(events < 1000 || ours.failure.empty()) << ours.failure;
    }
  }
}

/// A Gaussian's estimates are the sample's own mean and spread.
TEST(Fit, OfTheCallersOwnEventsIsAnalyticHoweverTheyAreSplit) {
  constexpr int count = 70'000;
  const Kokkos::View<double**, Kokkos::HostSpace> all("halocline::test::events", count, 2);
  Dice dice(0);
  std::array<double, 3> moments{};
  for (int event = 0; event < count; ++event) {
    const double x = all(event, 0) = event == 5 ? 100 : dice.unit() + dice.unit();
    const double weight = all(event, 1) = 1 + dice.below(2);
    for (int power = 0; power < 3 && event != 5; ++power) moments[power] += weight * std::pow(x, power);
  }
  NamedModel model;
  model.add_observable("x", {-20, 20});
  model.add_parameter({.name = "n", .start = 1, .per_event = true});
  model.add_parameter({.name = "mu", .start = 0.8});
  model.add_parameter({.name = "sigma", .start = 0.6, .limits = {0.01, 2}});
  model.add_species("all", "n", {"gauss(mu, sigma)"});

  const auto cut = [&](int rank) { return rank == world().size() ? count : rank == 1 ? 0 : 301 * rank; };
  const auto own = Kokkos::subview(all, std::pair(cut(world().rank()), cut(world().rank() + 1)), Kokkos::ALL);
  const Fit ours = fit(Kokkos::DefaultHostExecutionSpace{}, world(), model, own, {.minos = {"mu"}});
  ASSERT_EQ(ours.failure, "");
  const double mean = moments[1] / moments[0];
  for (const auto& [name, value] :
       {std::pair("n", moments[0]), {"mu", mean}, {"sigma", std::sqrt(moments[2] / moments[0] - mean * mean)}})
    EXPECT_NEAR(ours[name].value, value, 0.02 * ours[name].error.value_or(0)) << name;
  EXPECT_TRUE(ours["mu"].minos);
  EXPECT_THAT(ours.warnings, testing::ElementsAre(testing::HasSubstr("1 of 70000 events are dropped")));
  const Fit alone = fit(LightestSpace{}, world().split(world().rank()), model, all);
  EXPECT_EQ(ours.values(), alone.values());
  EXPECT_EQ(ours.covariance, alone.covariance);

  EXPECT_EQ(message_of<InputError>([&] { model.add_species("more", "n", {"gaus(mu, 1)"}); }),
            "the model: 'gaus' is not a shape; did you mean 'gauss'?");
}

/// Two samples, of which the second has two observables, with arithmetic of every kind and a constraint.
NamedModel joint_model() {
  return parse_model(R"toml(
    observables = { x = [0, 10] }
    [parameters]
    n = { start = 3000 }
    f = { start = 0.4, limits = [0, 1] }
    rest = { start = 2000 }
    mu = { start = 4 }
    shift = { start = 1, constraint = [1, 0.02] }
    s = { start = 0.6 }
    c = { start = 1.5 }
    [samples.a.species]
    peak = { yield = "f * n", x = "voigtian(mu, 0.3, s)" }
    slope = { yield = "rest", x = "exponential(-log(c) / 2)" }
    [samples.b]
    observables = { x = [0, 10], y = [-1, 1] }
    species.peak = { yield = "(1 - f) * n", x = "gauss(mu + shift, sqrt(s^2 + 0.1))", y = "exponential(c^shift)" }
    species.flat = { yield = "rest / exp(f)", x = "polynomial()", y = "polynomial(1 / c)" })toml",
                     "model");
}

/// With the second sample in more bins than a block has.
Dataset half_binned(const Team& team) {
  const Truth truth(joint_model(), 0);
  Dataset data = truth.draw({}, 1, true);
  Histogram bins{{{}, {}}, Values(std::size_t{50} * 30)};
  for (int edge = 0; edge <= 50; ++edge) bins.edges[0].push_back(edge / 5.0);
  for (int edge = 0; edge <= 30; ++edge) bins.edges[1].push_back(edge / 15.0 - 1);
  const Events events = std::exchange(data.samples[1].own, {});
  for (Index i = 0; i < events.count; ++i)
    ++bins.counts[30 * static_cast<std::size_t>(5 * events(i, 0)) + static_cast<std::size_t>(15 * (events(i, 1) + 1))];
  data.samples[1].histogram = bins;
  data.samples[0] = truth.draw(team, 1, true).samples[0];
  return data;
}

TEST(Objective, DerivativesThroughArithmeticSamplesAndBinsEqualDifferences) {
  const Team team(Kokkos::DefaultHostExecutionSpace{}, world());
  for (const Dataset& data : {Truth(joint_model(), 0).draw(team, 1, true), half_binned(team)}) {
    Objective objective(team, data);
    const Values start = objective.start();
    const Taylor exact = objective.evaluate(start, {2}).nll;
    for (int i = 0; i < std::ssize(start); ++i) {
      const double step = 1e-5 * start[i];
      const auto moved = [&](double by) {
        Values values = start;
        values[i] += by;
        return objective.evaluate(values, {1}).nll;
      };
      const Taylor above = moved(step);
      const Taylor below = moved(-step);
      const auto scale = [&](int k) { return std::sqrt(exact.hessian[pair_index(k, k)]); };
      EXPECT_NEAR(exact.gradient[i], (above.value - below.value) / (2 * step), 1e-6 * scale(i)) << i;
      for (int j = 0; j <= i; ++j) {
        EXPECT_NEAR(exact.hessian[pair_index(i, j)], (above.gradient[j] - below.gradient[j]) / (2 * step),
                    1e-6 * scale(i) * scale(j))
            << i << ", " << j;
      }
    }
  }
}

TEST(Layouts, SamplesAndBinsGiveTheBitsOfOneThread) {
  const auto fit_by = [](const Team& team) {
    const Dataset data = half_binned(team);
    Objective objective(team, data);
    return fit_json(data.model, fit_model(objective, {.minos = {"f"}}));
  };
  const Json ours = fit_by({Kokkos::DefaultHostExecutionSpace{}, world()});
  EXPECT_FALSE(ours.contains("failure"));
  EXPECT_EQ(ours.dump(), fit_by({}).dump());
}

TEST(Layouts, ToysGiveTheBitsOfOneThread) {
  const Truth truth(joint_model(), 0);
  const auto ours = fit_toys(Kokkos::DefaultHostExecutionSpace{}, world(), truth, 23, 5);
  const auto theirs = fit_toys(LightestSpace{}, world().split(world().rank()), truth, 23, 5);
  EXPECT_EQ(toys_json(truth, ours)["valid"], 23);
  EXPECT_EQ(toys_json(truth, ours).dump(), toys_json(truth, theirs).dump());
}

TEST(Pulls, OfToysOfSamplesBinsAndAConstraint) {
  constexpr int count = 400;
  const Dataset like = half_binned({});
  const Values values = Objective({}, like).start();
  const std::vector<Toy> toys = fit_toys(LightestSpace{}, world(), Truth(like, values), count, 0);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const ToySummary summary = summarise(toys, i, values[i]);
    EXPECT_NEAR(summary.pull_mean.value, 0, 3.5 / std::sqrt(count)) << i;
    EXPECT_NEAR(summary.pull_width.value, 1, 3.5 / std::sqrt(2 * count)) << i;
    EXPECT_NEAR(summary.coverage.value, 0.683, 3.5 * std::sqrt(0.683 * 0.317 / count)) << i;
  }
}

TEST(Layouts, AnEvaluationThatMissesEventsFails) {
  const Team team(LightestSpace{}, world());
  Dataset data = Truth(benchmark_model(), 5000).draw(team, 0, false);
  if (world().rank() == 0) --data.samples[0].own.count;
  Objective objective(team, data);
  EXPECT_EQ(message_of<AgreedError>([&] { objective.evaluate(objective.start(), {}); }),
            "an evaluation covered 4999 events of 5000");
}

}  // namespace
}  // namespace halocline::test
