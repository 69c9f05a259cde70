#include "likelihood/detail/shape_kit.hpp"

namespace halocline::likelihood::shapes {
namespace {

/// A Gaussian that turns into a power law |alpha| sigmas below its peak, or above it if alpha is negative.
struct CrystalBall {
  static constexpr std::array arguments{Argument{"mu"}, Argument{"sigma", true}, Argument{"alpha"},
                                        Argument{"n", true}};

  template <class T>
  static T density(T x, Range, T mu, T sigma, T alpha, T n) {
    const T side = select(alpha < 0, T(1), T(-1));
    return TailedGauss<T>{-side * alpha, n}.at((x - mu) * (side / sigma));
  }

  template <class T>
  static T integral(Range part, Range, T mu, T sigma, T alpha, T n) {
    const bool above = alpha < 0;
    const T from = (above ? part.low - mu : mu - part.high) / sigma;
    const T to = (above ? part.high - mu : mu - part.low) / sigma;
    return sigma * TailedGauss<T>{above ? -alpha : alpha, n}.integral(from, to);
  }
};

}  // namespace

constinit Shape crystal_ball = make_shape<CrystalBall>("crystal_ball", 75);

}  // namespace halocline::likelihood::shapes
