#pragma once

// What a file in shapes/ needs. It defines one Shape, named as the file is.

#include <numbers>
#include <utility>

#include "jet.hpp"
#include "rows.hpp"

namespace halocline::likelihood {
namespace kit {

/// Calls body(a jet for each argument).
template <class Number, std::size_t Count, class Body>
void with_jets(std::span<const double> arguments, const Body& body) {
  [&]<std::size_t... K>(std::index_sequence<K...>) {
    body(Number::argument(K, arguments[K])...);
  }(std::make_index_sequence<Count>{});
}

template <class Formula, int Order>
[[gnu::flatten]] void evaluate(std::span<const double> arguments, Range range, const Row& x, Row* outputs) {
  constexpr std::size_t count = Formula::arguments.size();
  using Number = Jet<Pack, count, Order>;
  with_jets<Number, count>(arguments, [&](const auto&... jets) {
    for (int i = 0; i < row_packs; ++i) {
      Number at;
      at.value = packs(x)[i];
      Formula::density(at, range, jets...).give([&](int row, Pack value) { packs(outputs[row])[i] = value; });
    }
  });
}

template <class Formula>
void integrate(std::span<const double> arguments, Range range, Range part, double* outputs) {
  constexpr std::size_t count = Formula::arguments.size();
  with_jets<Jet<double, count, 2>, count>(arguments, [&](const auto&... jets) {
    Formula::integral(part, range, jets...).give([&](int at, double value) { outputs[at] = value; });
  });
}

template <class Basis, bool Derivatives>
void evaluate_series(std::span<const double> coefficients, Range range, const Row& x, Row* outputs) {
  Row last;
  Row before_last{};
  last.fill(1);
  outputs[0] = last;
  int degree = 0;
  for (const double coefficient : coefficients) {
    ++degree;
    for (int i = 0; i < row_packs; ++i) {
      const Pack next = Basis::next(degree, packs(x)[i], range, packs(last)[i], packs(before_last)[i]);
      packs(before_last)[i] = std::exchange(packs(last)[i], next);
      packs(outputs[0])[i] += coefficient * next;
      if constexpr (Derivatives) packs(outputs[degree])[i] = next;
    }
  }
}

template <class Basis>
void integrate_series(std::span<const double> coefficients, Range range, Range part, double* outputs) {
  outputs[0] = part.high - part.low;
  for (int degree = 1; degree <= std::ssize(coefficients); ++degree) {
    outputs[degree] = Basis::antiderivative(degree, part.high, range) - Basis::antiderivative(degree, part.low, range);
    outputs[0] += coefficients[degree - 1] * outputs[degree];
  }
}

}  // namespace kit

/// `Formula` has `arguments`, and two templates over the type of number: density(x, range, arguments...), which may
/// branch only by `select`, and integral(part, range, arguments...) over a part of the range.
template <class Formula>
constexpr Shape make_shape(std::string_view name, double cost) {
  return {.name = name,
          .arguments = Formula::arguments,
          .cost = cost,
          .evaluate = {kit::evaluate<Formula, 0>, kit::evaluate<Formula, 1>, kit::evaluate<Formula, 2>},
          .integrate = kit::integrate<Formula>};
}

/// 1 + c1 b1(x) + c2 b2(x) + ... `Basis` has next(degree, x, range, the last b, the one before) and
/// antiderivative(degree, x, range).
template <class Basis>
constexpr Shape make_series(std::string_view name) {
  return {.name = name,
          .series = true,
          .cost = 4,
          .evaluate = {kit::evaluate_series<Basis, false>, kit::evaluate_series<Basis, true>,
                       kit::evaluate_series<Basis, true>},
          .integrate = kit::integrate_series<Basis>};
}

/// The integral of exp(-z^2 / 2), from whichever tail loses no digits.
template <class T>
T gauss_integral(const T& from, const T& to) {
  constexpr double root_half = std::numbers::sqrt2 / 2;
  constexpr double scale = root_half / std::numbers::inv_sqrtpi;
  if (0 < from + to) return scale * (erfc(root_half * from) - erfc(root_half * to));
  return scale * (erfc(-root_half * to) - erfc(-root_half * from));
}

/// The integral of exp(c x), also where c is 0 or nearly so.
template <class T>
T exp_integral(const T& c, const T& from, const T& to) {
  const T y = c * (to - from);
  if (1 < square(y)) return (exp(c * to) - exp(c * from)) / c;
  T sum = 1;
  for (int k = 20; k > 1; --k) sum = 1 + sum * y / k;
  return exp(c * from) * (to - from) * sum;
}

/// exp(-z^2 / 2), which from z = `joint` on turns smoothly into a power law of exponent -n.
template <class T>
struct TailedGauss {
  T joint;
  T n;

  [[nodiscard]] T at(const T& z) const {
    return exp(select(z < joint, -0.5 * square(z), -0.5 * square(joint) - n * log_of_base(z)));
  }

  [[nodiscard]] T integral(const T& from, const T& to) const {
    if (to < joint) return gauss_integral(from, to);
    const T core = from < joint ? gauss_integral(from, joint) : T(0);
    const T tail = exp_integral(1 - n, log_of_base(from < joint ? joint : from), log_of_base(to));
    return core + exp(-0.5 * square(joint)) * n / joint * tail;
  }

  [[nodiscard]] T log_of_base(const T& z) const { return log(1 + (z - joint) * (joint / n)); }
};

}  // namespace halocline::likelihood
