#pragma once

// The shapes as the manual states them, and random models made of them.

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <string_view>

#include <halocline/kernels/likelihood/model.hpp>

#include "support/helpers.hpp"

namespace halocline::test {

using likelihood::Range;
using likelihood::Values;

inline constexpr Range shape_range{1, 3};

struct PlainShape {
  std::function<double(double x, const Values& a)> formula;
  std::vector<Range> arguments;  ///< Where to draw them from.
};

inline double plain_gauss(double z) { return std::exp(-z * z / 2); }

inline double plain_crystal_ball(double x, const Values& a) {
  const double z = (x - a[0]) / a[1] * (a[2] < 0 ? -1 : 1);
  const double alpha = std::abs(a[2]);
  const double n = a[3];
  return z > -alpha ? plain_gauss(z)
                    : std::pow(n / alpha, n) * plain_gauss(alpha) * std::pow(n / alpha - alpha - z, -n);
}

inline double plain_argus(double x, const Values& a) {
  const double u = 1 - x * x / (a[0] * a[0]);
  return u > 0 ? x * std::sqrt(u) * std::exp(a[1] * u) : 0;
}

/// The convolution itself, by the trapezoid rule, which for so smooth an integrand has all digits.
inline double plain_voigtian(double x, const Values& a) {
  double sum = 0;
  for (int k = -150; k <= 150; ++k) {
    const double z = k / 20.0;
    const double offset = x - a[0] - z * a[2];
    sum += plain_gauss(z) / (offset * offset + a[1] * a[1] / 4);
  }
  return sum;
}

inline const PlainShape& plain_shape(std::string_view name) {
  using A = const Values&;
  static const std::map<std::string_view, PlainShape> all{
      {"gauss", {[](double x, A a) { return plain_gauss((x - a[0]) / a[1]); }, {{0, 4}, {0.3, 1}}}},
      {"bifurcated_gauss",
       {[](double x, A a) { return plain_gauss((x - a[0]) / (x < a[0] ? a[1] : a[2])); },
        {{0, 4}, {0.3, 1}, {0.3, 1}}}},
      {"exponential", {[](double x, A a) { return std::exp(a[0] * x); }, {{-1.5, 1.5}}}},
      {"breit_wigner",
       {[](double x, A a) { return 1 / ((x - a[0]) * (x - a[0]) + a[1] * a[1] / 4); }, {{0, 4}, {0.2, 1}}}},
      {"argus", {plain_argus, {{3.1, 4}, {-6, 4}}}},
      {"crystal_ball", {plain_crystal_ball, {{0, 4}, {0.3, 1}, {-2, 2}, {0.5, 6}}}},
      {"double_crystal_ball",
       {[](double x, A a) {
          return plain_crystal_ball(x, x < a[0] ? Values{a[0], a[1], a[2], a[3]} : Values{a[0], a[1], -a[4], a[5]});
        },
        {{0, 4}, {0.3, 1}, {0.3, 2}, {0.5, 6}, {0.3, 2}, {0.5, 6}}}},
      {"voigtian", {plain_voigtian, {{0, 4}, {0.4, 1}, {0.05, 0.8}}}},
      {"polynomial",
       {[](double x, A a) { return 1 + a[0] * x + a[1] * x * x + a[2] * x * x * x; }, {{-0.1, 1}, {-0.05, 1}, {0, 1}}}},
      {"chebyshev",
       {[](double x, A a) {
          const double angle = std::acos(x - 2);
          return 1 + a[0] * std::cos(angle) + a[1] * std::cos(2 * angle) + a[2] * std::cos(3 * angle);
        },
        {{-0.3, 0.3}, {-0.3, 0.3}, {-0.3, 0.3}}}}};
  return all.at(name);  // so a new shape fails the tests until it is listed here
}

/// By three-point Gauss-Legendre on many panels.
template <class Function>
double quadrature(const Function& f, Range part, int panels = 4000) {
  const double width = (part.high - part.low) / panels;
  const double offset = std::sqrt(0.6) * width / 2;
  double sum = 0;
  for (int panel = 0; panel < panels; ++panel) {
    const double middle = part.low + (panel + 0.5) * width;
    sum += 5 * f(middle - offset) + 8 * f(middle) + 5 * f(middle + offset);
  }
  return sum * width / 18;
}

/// A normalised density, by the plain formulas.
inline std::function<double(double)> plain_density(const likelihood::Density& density, const Values& values) {
  std::vector<std::function<double(double)>> terms;
  for (const likelihood::Term& term : density) {
    const auto bare = [formula = plain_shape(term.shape->name).formula, a = term.arguments_at(values)](double x) {
      return formula(x, a);
    };
    double scale = 1 / quadrature(bare, shape_range);
    for (const auto& [f, complement] : term.shares) scale *= complement ? 1 - f.at(values) : f.at(values);
    terms.emplace_back([=](double x) { return scale * bare(x); });
  }
  return [terms](double x) {
    double sum = 0;
    for (const auto& term : terms) sum += term(x);
    return sum;
  };
}

inline const likelihood::Shape* shape_named(std::string_view name) {
  return *std::ranges::find(likelihood::all_shapes(), name, &likelihood::Shape::name);
}

class RandomModel {
 public:
  likelihood::Model model;
  Values values;

  /// One species of one shape, with everything free.
  RandomModel(Dice& dice, const likelihood::Shape& shape) : dice_(dice), all_free_(true) {
    model.ranges = {shape_range};
    model.species = {{operand({50, 500}), {{term(shape)}}}};
  }

  /// With nested mixtures, and constant and shared parameters.
  explicit RandomModel(Dice& dice) : dice_(dice) {
    model.ranges.assign(dice.between(1, 5), shape_range);
    model.species.resize(dice.between(1, 6));
    for (likelihood::Species& species : model.species) {
      species.yield = operand({50, 500});
      for (std::size_t i = 0; i < model.ranges.size(); ++i) species.densities.push_back(density(3));
    }
  }

 private:
  likelihood::Operand operand(Range from) {
    const double value = std::lerp(from.low, from.high, dice_.unit());
    if (!all_free_) {
      if (dice_.below(3) > 0) return {.constant = value};
      const auto shared = std::ranges::find_if(values, [&](double other) { return from.holds(other); });
      if (shared != values.end() && dice_.coin()) return {.parameter = static_cast<int>(shared - values.begin())};
    }
    values.push_back(value);
    return {.parameter = model.parameters++};
  }

  likelihood::Term term(const likelihood::Shape& shape) {
    likelihood::Term made{.shape = &shape};
    for (const Range from : plain_shape(shape.name).arguments) made.arguments.push_back(operand(from));
    return made;
  }

  likelihood::Density density(int depth) {
    const auto shapes = likelihood::all_shapes();
    if (depth == 0 || dice_.below(3) > 0) return {term(*shapes[dice_.below(static_cast<int>(shapes.size()))])};
    const likelihood::Operand fraction = operand({0.1, 0.9});
    likelihood::Density terms;
    for (const bool complement : {false, true}) {
      for (likelihood::Term& part : density(depth - 1))
        terms.emplace_back(part).shares.push_back({fraction, complement});
    }
    return terms;
  }

  Dice& dice_;
  bool all_free_ = false;
};

}  // namespace halocline::test
