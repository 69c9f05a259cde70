#include "likelihood/detail/shape_kit.hpp"

namespace halocline::likelihood::shapes {
namespace {

/// exp(c x), scaled to 1 at its higher end so that it cannot overflow.
struct Exponential {
  static constexpr std::array arguments{Argument{"c"}};

  template <class T>
  static T density(T x, Range range, T c) {
    return exp(c * (x - peak(range, c)));
  }

  template <class T>
  static T integral(Range part, Range range, T c) {
    return exp_integral(c, part.low - peak(range, c), part.high - peak(range, c));
  }

  template <class T>
  static T peak(Range range, T c) {
    return select(c < 0, T(range.low), T(range.high));
  }
};

}  // namespace

constinit Shape exponential = make_shape<Exponential>("exponential", 28);

}  // namespace halocline::likelihood::shapes
