#pragma once

// Forward differentiation, so that a shape is written once, as its formula.

#include <array>
#include <cmath>
#include <numbers>
#include <type_traits>

#include <halocline/kernels/likelihood/shape.hpp>

#include "common/detail/pack_math.hpp"

namespace halocline::likelihood {

using detail::Pack;

/// A derivative that knows if it is identically zero. In an inlined formula the compiler knows too, and so leaves only
/// the arithmetic that one would write by hand.
template <class Real>
struct Slope {
  Real value{};
  bool zero = true;

  friend Slope operator+(const Slope& a, const Slope& b) {
    return {a.zero ? b.value : b.zero ? a.value : a.value + b.value, a.zero && b.zero};
  }
  friend Slope operator*(const Slope& a, const Slope& b) {
    return a.zero || b.zero ? Slope{} : Slope{a.value * b.value, false};
  }
  friend Slope operator*(Real a, const Slope& b) { return Slope{a, false} * b; }
};

/// A double or a pack, with its derivatives up to `Order` by `Count` arguments.
template <class Real, int Count, int Order>
struct Jet {
  static constexpr int order = Order;

  Real value{};
  std::array<Slope<Real>, (Order > 0 ? Count : 0)> first{};
  std::array<Slope<Real>, (Order > 1 ? pair_count(Count) : 0)> second{};

  Jet() = default;
  Jet(double constant) : value(real(constant)) {}  // NOLINT(google-explicit-constructor)

  static Jet argument(int index, double at) {
    Jet jet(at);
    if constexpr (Order > 0) jet.first[index] = {real(1), false};
    return jet;
  }

  /// Calls take(place among a Shape's outputs, number).
  template <class Take>
  void give(Take take) const {
    take(0, value);
    each([&](int i) { take(1 + i, first[i].value); },
         [&](int i, int j) { take(1 + Count + pair_index(i, j), second[pair_index(i, j)].value); });
  }

  friend Jet operator+(const Jet& a, const Jet& b) {
    return zip(a.value + b.value, a, b, [](const auto& p, const auto& q) { return p + q; });
  }
  friend Jet operator-(const Jet& a) { return a.chain(-a.value, real(-1), {}); }
  friend Jet operator-(const Jet& a, const Jet& b) { return a + -b; }

  friend Jet operator*(const Jet& a, const Jet& b) {
    Jet jet = zip(a.value * b.value, a, b, [&](const auto& p, const auto& q) { return b.value * p + a.value * q; });
    each([](int) {},
         [&](int i, int j) {
           Slope<Real>& both = jet.second[pair_index(i, j)];
           both = both + (a.first[i] * b.first[j] + a.first[j] * b.first[i]);
         });
    return jet;
  }

  /// By the reciprocal, which the compiler takes out of the loop when the divisor is the same for all events.
  friend Jet operator/(const Jet& a, const Jet& b) {
    const Real inverse = 1 / b.value;
    return a * b.chain(inverse, -inverse * inverse, {2 * inverse * inverse * inverse, false});
  }

  friend auto operator<(const Jet& a, const Jet& b) { return a.value < b.value; }

  template <class Mask>
  friend Jet select(Mask where, const Jet& yes, const Jet& no) {
    return zip(where ? yes.value : no.value, yes, no, [where](const auto& p, const auto& q) {
      return Slope<Real>{where ? p.value : q.value, p.zero && q.zero};
    });
  }

  friend Jet square(const Jet& a) { return a.chain(a.value * a.value, a.value + a.value, {real(2), false}); }

  friend Jet exp(const Jet& a) {
    using detail::exp, std::exp;
    const Real e = exp(a.value);
    return a.chain(e, e, {e, false});
  }

  friend Jet log(const Jet& a) {
    using detail::log, std::log;
    const Real inverse = 1 / a.value;
    return a.chain(log(a.value), inverse, {-inverse * inverse, false});
  }

  friend Jet sqrt(const Jet& a) {
    using detail::sqrt, std::sqrt;
    const Real root = sqrt(a.value);
    const Real slope = 0.5 / root;
    return a.chain(root, slope, {-2 * slope * slope * slope, false});
  }

  // These two serve integrals, and so take no packs.
  friend Jet erfc(const Jet& a) {
    const Real slope = -2 * std::numbers::inv_sqrtpi * std::exp(-a.value * a.value);
    return a.chain(std::erfc(a.value), slope, {-2 * a.value * slope, false});
  }
  friend Jet atan(const Jet& a) {
    const Real slope = 1 / (1 + a.value * a.value);
    return a.chain(std::atan(a.value), slope, {-2 * a.value * slope * slope, false});
  }

 private:
  static Real real(double constant) {
    if constexpr (std::is_same_v<Real, double>) {
      return constant;
    } else {
      return detail::broadcast(constant);
    }
  }

  template <class One, class Pair>
  static void each([[maybe_unused]] One one, [[maybe_unused]] Pair pair) {
    if constexpr (Order > 0) {
#pragma GCC unroll 8
      for (int i = 0; i < Count; ++i) {
        one(i);
        if constexpr (Order > 1) {
#pragma GCC unroll 8
          for (int j = 0; j <= i; ++j) pair(i, j);
        }
      }
    }
  }

  template <class Combine>
  static Jet zip(Real value, const Jet& a, const Jet& b, Combine combine) {
    Jet jet;
    jet.value = value;
    each([&](int i) { jet.first[i] = combine(a.first[i], b.first[i]); },
         [&](int i, int j) {
           const int at = pair_index(i, j);
           jet.second[at] = combine(a.second[at], b.second[at]);
         });
    return jet;
  }

  /// f(*this), from f and its first two derivatives.
  [[nodiscard]] Jet chain(Real f, Real slope, const Slope<Real>& bend) const {
    Jet jet;
    jet.value = f;
    each([&](int i) { jet.first[i] = slope * first[i]; },
         [&](int i, int j) {
           const int at = pair_index(i, j);
           jet.second[at] = slope * second[at] + bend * (first[i] * first[j]);
         });
    return jet;
  }
};

}  // namespace halocline::likelihood
