#include "likelihood/detail/shape_kit.hpp"

namespace halocline::likelihood::shapes {
namespace {

/// x sqrt(u) exp(c u) with u = 1 - (x / m0)^2, between 0 and m0.
struct Argus {
  static constexpr std::array arguments{Argument{.name = "m0", .positive = true, .edge = true}, Argument{"c"}};

  template <class T>
  static T density(T x, Range, T m0, T c) {
    const T u = u_of(x, m0);
    return select((0 < x) & (x < m0), x * sqrt(u) * exp(c * u), T(0));
  }

  template <class T>
  static T integral(Range part, Range, T m0, T c) {
    const auto u_at = [&](double x) { return x < m0 ? u_of(T(std::max(x, 0.0)), m0) : T(0); };
    const T most = u_at(part.low);
    const T least = u_at(part.high);
    return square(m0) / 2 * (c * most < -1 ? beyond(least, -c) - beyond(most, -c) : up_to(most, c) - up_to(least, c));
  }

  template <class T>
  static T u_of(T x, T m0) {
    return (m0 - x) * (m0 + x) / square(m0);
  }

  /// The integral of sqrt(t) exp(-k t) from u on.
  template <class T>
  static T beyond(T u, T k) {
    const T whole = 0.5 / std::numbers::inv_sqrtpi / (k * sqrt(k));
    return 0 < u ? sqrt(u) * exp(-k * u) / k + whole * erfc(sqrt(k * u)) : whole;
  }

  /// The integral of sqrt(t) exp(c t) from 0 to u, by its series.
  template <class T>
  static T up_to(T u, T c) {
    if (!(0 < u)) return 0;
    const double terms = 22 + 3 * std::min(std::abs((c * u).value), 710.0);
    T term = 1;
    T sum = 0;
    for (int k = 0; k < terms; ++k) {
      sum = sum + term / (k + 1.5);
      term = term * (c * u / (k + 1));
    }
    return u * sqrt(u) * sum;
  }
};

}  // namespace

constinit Shape argus = make_shape<Argus>("argus", 46);

}  // namespace halocline::likelihood::shapes
