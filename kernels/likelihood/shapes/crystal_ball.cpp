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
    const T z = (x - mu) * (side / sigma);  // grows towards the tail
    const T joint = -side * alpha;
    return exp(select(z < joint, -0.5 * square(z), -0.5 * square(joint) - n * log_of_base(z, joint, n)));
  }

  template <class T>
  static T integral(Range part, Range, T mu, T sigma, T alpha, T n) {
    const bool above = alpha < 0;
    const T from = (above ? part.low - mu : mu - part.high) / sigma;
    const T to = (above ? part.high - mu : mu - part.low) / sigma;
    const T joint = above ? -alpha : alpha;
    if (to < joint) return sigma * gauss_integral(from, to);
    const T core = from < joint ? gauss_integral(from, joint) : T(0);
    const T tail = exp_integral(1 - n, log_of_base(from < joint ? joint : from, joint, n), log_of_base(to, joint, n));
    return sigma * (core + exp(-0.5 * square(joint)) * n / joint * tail);
  }

  template <class T>
  static T log_of_base(T z, T joint, T n) {
    return log(1 + (z - joint) * (joint / n));
  }
};

}  // namespace

constinit Shape crystal_ball = make_shape<CrystalBall>("crystal_ball", 75);

}  // namespace halocline::likelihood::shapes
