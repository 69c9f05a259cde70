// The real part of Faddeeva's function, by the series of Weideman (SIAM J. Numer. Anal. 31, 1994):
//
//   w(z) = 2 t^2 P'(Z) + t / sqrt(pi),  where t = 1 / (L - i z), Z = 2 L t - 1, and P is a polynomial.
//
// It has one form for the whole upper half-plane, so packs need no branch. And since dZ / dz = 2 i L t^2, its integral
// is -i P(Z) / L + i ln(L - i z) / sqrt(pi), so normalising needs no quadrature.

#include "likelihood/detail/shape_kit.hpp"

namespace halocline::likelihood::shapes {
namespace {

constexpr int weideman_terms = 40;  // for an error of 1e-15 of the peak
constexpr double weideman_scale = 5.25;

using Coefficients = std::array<double, weideman_terms>;

struct WeidemanSeries {
  Coefficients derivative{};  ///< Of P': the cosine series of exp(-s^2) (L^2 + s^2), where s = L tan(angle / 2).
  Coefficients quotient{};    ///< Of P / Z.

  WeidemanSeries() {
    constexpr int points = 2 * weideman_terms;
    constexpr double step = std::numbers::pi / points;
    for (int k = points - 1; k >= 0; --k) {
      const double s = weideman_scale * std::tan(k * step / 2);
      const double height =
          std::exp(-s * s) * (weideman_scale * weideman_scale + s * s) / (k == 0 ? 2 * points : points);
      for (int n = 1; n <= weideman_terms; ++n) derivative[n - 1] += height * std::cos(n * k % (2 * points) * step);
    }
    for (int n = 1; n <= weideman_terms; ++n) quotient[n - 1] = derivative[n - 1] / n;
  }
};

[[gnu::noinline]] const WeidemanSeries& weideman_series() {
  static const WeidemanSeries series;
  return series;
}

/// Of doubles, packs or jets.
template <class T>
struct Complex {
  T re{};
  T im{};

  friend Complex operator+(const Complex& a, const Complex& b) { return {a.re + b.re, a.im + b.im}; }
  friend Complex operator*(const Complex& a, const Complex& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
};

/// Horner's rule runs on plain numbers, and only its results become jets.
template <class T>
Complex<T> polynomial_at(const Coefficients& series, const Complex<T>& z) {
  using Plain = Complex<decltype(T::value)>;
  const Plain at{z.re.value, z.im.value};
  std::array<Plain, T::order + 1> taylor{};
#pragma GCC unroll 4
  for (int n = weideman_terms - 1; n >= 0; --n) {
    for (int k = T::order; k > 0; --k) taylor[k] = taylor[k] * at + taylor[k - 1];
    taylor[0] = taylor[0] * at;
    taylor[0].re += series[n];
  }
  const auto constant = [](const Plain& plain) {
    Complex<T> jets;
    jets.re.value = plain.re;
    jets.im.value = plain.im;
    return jets;
  };
  Complex<T> step = z;
  step.re.value = step.im.value = Plain{}.re;
  Complex<T> sum = constant(taylor[T::order]);
  if constexpr (T::order > 1) sum = sum * step + constant(taylor[1]);
  if constexpr (T::order > 0) sum = sum * step + constant(taylor[0]);
  return sum;
}

/// A Breit-Wigner of this full width, folded with a Gaussian.
struct Voigtian {
  static constexpr std::array arguments{Argument{"mu"}, Argument{"width", true}, Argument{"sigma", true}};

  template <class T>
  struct Point {
    Complex<T> turned;  // L - i z
    Complex<T> t;
    Complex<T> on_disc;  // Z

    Point(const T& x, const T& mu, const T& width, const T& sigma) {
      const T unit = (std::numbers::sqrt2 / 2) / sigma;
      turned = {weideman_scale + 0.5 * width * unit, (mu - x) * unit};
      const T inverse = 1 / (square(turned.re) + square(turned.im));
      t = {turned.re * inverse, -turned.im * inverse};
      on_disc = {2 * weideman_scale * t.re - 1, 2 * weideman_scale * t.im};
    }
  };

  template <class T>
  static T density(T x, Range, T mu, T width, T sigma) {
    const Point<T> at(x, mu, width, sigma);
    return 2 * (at.t * at.t * polynomial_at(weideman_series().derivative, at.on_disc)).re +
           std::numbers::inv_sqrtpi * at.t.re;
  }

  template <class T>
  static T integral(Range part, Range, T mu, T width, T sigma) {
    const auto up_to = [&](double x) {
      const Point<T> at(x, mu, width, sigma);
      return (at.on_disc * polynomial_at(weideman_series().quotient, at.on_disc)).im / weideman_scale -
             std::numbers::inv_sqrtpi * atan(at.turned.im / at.turned.re);
    };
    return std::numbers::sqrt2 * sigma * (up_to(part.high) - up_to(part.low));
  }
};

}  // namespace

constinit Shape voigtian = make_shape<Voigtian>("voigtian", 300);

}  // namespace halocline::likelihood::shapes
