#include "likelihood/detail/shape_kit.hpp"

namespace halocline::likelihood::shapes {
namespace {

struct BreitWigner {
  static constexpr std::array arguments{Argument{"mu"}, Argument{"width", true}};

  template <class T>
  static T density(T x, Range, T mu, T width) {
    return 1 / (square(x - mu) + square(width / 2));
  }

  template <class T>
  static T integral(Range part, Range, T mu, T width) {
    const T half = width / 2;
    const T from = (part.low - mu) / half;
    const T to = (part.high - mu) / half;
    // On one side of the peak, the difference of two angles would lose digits.
    return (0 < from * to ? atan((to - from) / (1 + from * to)) : atan(to) - atan(from)) / half;
  }
};

}  // namespace

constinit Shape breit_wigner = make_shape<BreitWigner>("breit_wigner", 12);

}  // namespace halocline::likelihood::shapes
