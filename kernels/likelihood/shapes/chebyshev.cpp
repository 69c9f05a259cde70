#include "likelihood/detail/shape_kit.hpp"

namespace halocline::likelihood::shapes {
namespace {

/// Polynomials of the first kind, with the observable's range mapped to [-1, 1].
struct Chebyshev {
  static Pack next(int degree, Pack x, Range range, Pack last, Pack before_last) {
    return degree == 1 ? mapped(x, range) : 2 * mapped(x, range) * last - before_last;
  }

  static double antiderivative(int degree, double x, Range range) {
    const double angle = std::acos(std::clamp(mapped(x, range), -1.0, 1.0));
    const auto term = [angle](int k) { return k == 0 ? 0 : std::cos(k * angle) / k; };
    return (range.high - range.low) / 4 * (term(degree + 1) - term(degree - 1));
  }

  template <class Real>
  static Real mapped(Real x, Range range) {
    return (x - (range.low + range.high) / 2) * (2 / (range.high - range.low));
  }
};

}  // namespace

constinit Shape chebyshev = make_series<Chebyshev>("chebyshev");

}  // namespace halocline::likelihood::shapes
