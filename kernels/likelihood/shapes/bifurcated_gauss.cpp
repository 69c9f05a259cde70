#include "likelihood/detail/shape_kit.hpp"

namespace halocline::likelihood::shapes {
namespace {

struct BifurcatedGauss {
  static constexpr std::array arguments{Argument{"mu"}, Argument{"left", true}, Argument{"right", true}};

  template <class T>
  static T density(T x, Range, T mu, T left, T right) {
    return exp(square(x - mu) * select(x < mu, -0.5 / square(left), -0.5 / square(right)));
  }

  template <class T>
  static T integral(Range part, Range, T mu, T left, T right) {
    const T from = part.low - mu;
    const T to = part.high - mu;
    if (!(from < 0)) return right * gauss_integral(from / right, to / right);
    if (to < 0) return left * gauss_integral(from / left, to / left);
    return left * gauss_integral(from / left, T(0)) + right * gauss_integral(T(0), to / right);
  }
};

}  // namespace

constinit Shape bifurcated_gauss = make_shape<BifurcatedGauss>("bifurcated_gauss", 34);

}  // namespace halocline::likelihood::shapes
