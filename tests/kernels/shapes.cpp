// Shapes against their plain formulas and quadrature, and generated events against their distribution.

#include <fmt/ranges.h>

#include <halocline/kernels/likelihood/sampling.hpp>
#include <halocline/kernels/spaces.hpp>

#include "support/plain_shapes.hpp"

namespace halocline::test {
namespace {

using namespace likelihood;  // NOLINT(google-build-using-namespace)
using Threads = Kokkos::DefaultHostExecutionSpace;

Density constant_density(std::string_view shape, const Values& arguments) {
  Term term{.shape = shape_named(shape)};
  for (const double argument : arguments) term.arguments.push_back({.constant = argument});
  return {term};
}

TEST(Shapes, EachHasItsFormulaAndItsIntegrals) {
  Dice dice(1);
  for (const Shape* shape : all_shapes()) {
    for (int trial = 0; trial < 40; ++trial) {
      const RandomModel random(dice, *shape);
      SCOPED_TRACE(fmt::format("{} {}", shape->name, random.values));
      const Density& density = random.model.species[0].densities[0];
      const Curve curve(density, shape_range, random.values);
      const auto plain = plain_density(density, random.values);
      const double x = 1 + 2 * dice.unit();
      EXPECT_NEAR(curve.at(x) / plain(x), 1, 1e-9);
      const Range part{x, std::lerp(x, 3, dice.unit())};
      EXPECT_NEAR(curve.integral(part) / quadrature(plain, part), 1, 1e-9);
    }
  }
}

TEST(Shapes, StayNormalisedAtTheirAwkwardValues) {
  const std::vector<std::tuple<std::string_view, Values, Range>> cases{
      {"exponential", {0}, {1, 3}},
      {"exponential", {1e-12}, {1, 3}},
      {"exponential", {-0.2}, {5000, 5600}},
      {"exponential", {3}, {5000, 5600}},
      {"gauss", {-20, 1}, {1, 3}},
      {"gauss", {24, 1}, {1, 3}},
      {"breit_wigner", {1e6, 1e-3}, {1, 3}},
      {"argus", {2.5, 0}, {1, 3}},
      {"argus", {3, -1e-9}, {1, 3}},
      {"argus", {3, 200}, {1, 3}},
      {"argus", {3, -300}, {1, 2}},
      {"argus", {5.29, -28}, {5.25, 5.29}},
      {"argus", {2, -3}, {-1, 3}},
      {"crystal_ball", {2, 0.1, 1, 1}, {1, 3}},
      {"crystal_ball", {2, 0.1, -1, 500}, {1, 3}},
      {"voigtian", {2, 1e-9, 0.1}, {1, 3}},
      {"voigtian", {2, 0.1, 1e-9}, {1, 3}},
      {"voigtian", {91, 2.5, 1}, {500, 900}},
      {"double_crystal_ball", {2, 0.1, 0.2, 1, 5, 300}, {1, 3}},
      {"polynomial", {}, {1, 3}},
      {"chebyshev", {}, {-7, 3}}};
  for (const auto& [shape, arguments, range] : cases) {
    const Curve curve(constant_density(shape, arguments), range, {});
    EXPECT_NEAR(quadrature([&](double x) { return curve.at(x); }, range, 20'000), 1, 1e-7)
        << fmt::format("{} {}", shape, arguments);
  }
}

TEST(Shapes, FlawsAreFoundAndNamed) {
  const auto with = [](std::string_view shape, const Values& arguments) {
    const Density flat = constant_density("polynomial", {});
    return Model{.ranges = {shape_range, shape_range}, .species = {{{}, {flat, constant_density(shape, arguments)}}}};
  };
  EXPECT_FALSE(find_undefined(with("gauss", {2, 1}), {}));
  const Flaw flaw = find_undefined(with("gauss", {2, -1}), {}).value_or(Flaw{});
  EXPECT_EQ(flaw.observable, 1);
  EXPECT_THAT(flaw.cause, testing::HasSubstr("sigma = -1"));
  EXPECT_TRUE(find_undefined(with("gauss", {100, 1}), {}));
  EXPECT_TRUE(find_undefined(with("argus", {0.5, -1}), {}));
  EXPECT_TRUE(find_undefined(with("crystal_ball", {2, 1, 0, 3}), {}));
  EXPECT_TRUE(find_negative(with("polynomial", {-0.33}), {}).empty());
  EXPECT_EQ(find_negative(with("polynomial", {-0.34}), {}).size(), 1U);
}

TEST(Generator, EventsFollowTheModel) {
  constexpr Index count = 200'000;
  constexpr int bins = 40;
  Dice dice(2);
  double chi2 = 0;
  double degrees = 0;
  for (int trial = 0; trial < 6; ++trial) {
    const RandomModel random(dice);
    const Events events(count, static_cast<int>(random.model.ranges.size()), false);
    Generator(random.model, random.values).draw(Threads{}, {static_cast<std::uint64_t>(trial)}, {}, events);
    for (int observable = 0; observable < events.observables; ++observable) {
      Values expected(bins);
      double total = 0;
      for (const Species& species : random.model.species) {
        const auto plain = plain_density(species.densities[observable], random.values);
        const double yield = species.yield.at(random.values);
        total += yield;
        for (int bin = 0; bin < bins; ++bin)
          expected[bin] += yield * quadrature(plain, {1 + 2.0 * bin / bins, 1 + 2.0 * (bin + 1) / bins}, 20);
      }
      const auto sums = histogram(Threads{}, events, observable, shape_range, bins);
      for (std::size_t bin = 0; bin < bins; ++bin) {
        const double mean = expected[bin] * count / total;
        chi2 += std::pow(sums[2 * bin].value() - mean, 2) / mean;
      }
      degrees += bins - 1;
    }
  }
  EXPECT_NEAR(chi2, degrees, 4 * std::sqrt(2 * degrees));
}

TEST(Generator, FindsANarrowPeak) {
  const Model model{.ranges = {{0, 1000}}, .species = {{{.constant = 1}, {constant_density("gauss", {123.4, 1e-5})}}}};
  const Events events(100'000, 1, false);
  Generator(model, {}).draw(Threads{}, {}, {}, events);
  double variance = 0;
  for (Index event = 0; event < events.count; ++event) variance += std::pow((events(event, 0) - 123.4) / 1e-5, 2) / 1e5;
  EXPECT_NEAR(variance, 1, 4 * std::sqrt(2 / 1e5));
}

TEST(Generator, AnEventDependsOnItsIndexAndTheSeedAlone) {
  Dice dice(3);
  const RandomModel random(dice, *shape_named("argus"));
  const auto drawn = [&](std::uint64_t seed, const Deal& deal) {
    const Events events(deal.share(5000), 1, false);
    Generator(random.model, random.values).draw(Threads{}, {seed}, deal, events);
    return events;
  };
  const Events all = drawn(7, {});
  EXPECT_NE(all(0, 0), drawn(8, {})(0, 0));
  for (const int ranks : {2, 3, 9}) {
    Index same = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      const Deal deal{rank, ranks};
      const Events own = drawn(7, deal);
      for (Index i = 0; i < own.count; ++i)
        same += own(i, 0) == all(deal.global(i), 0) && deal.owner(deal.global(i)) == rank;
    }
    EXPECT_EQ(same, 5000);
  }
}

}  // namespace
}  // namespace halocline::test
