#include "likelihood/detail/shape_kit.hpp"

namespace halocline::likelihood::shapes {
namespace {

/// A Gaussian that turns into a power law on each side of its peak.
struct DoubleCrystalBall {
  static constexpr std::array arguments{
      Argument{"mu"},          Argument{"sigma", true},      Argument{"alpha_low", true},
      Argument{"n_low", true}, Argument{"alpha_high", true}, Argument{"n_high", true}};

  template <class T>
  static T density(T x, Range, T mu, T sigma, T alpha_low, T n_low, T alpha_high, T n_high) {
    const T z = (x - mu) / sigma;
    const auto below = z < 0;
    return TailedGauss<T>{select(below, alpha_low, alpha_high), select(below, n_low, n_high)}.at(select(below, -z, z));
  }

  template <class T>
  static T integral(Range part, Range, T mu, T sigma, T alpha_low, T n_low, T alpha_high, T n_high) {
    const T from = (part.low - mu) / sigma;
    const T to = (part.high - mu) / sigma;
    const T below = from < 0 ? TailedGauss<T>{alpha_low, n_low}.integral(to < 0 ? -to : T(0), -from) : T(0);
    const T above = to < 0 ? T(0) : TailedGauss<T>{alpha_high, n_high}.integral(from < 0 ? T(0) : from, to);
    return sigma * (below + above);
  }
};

}  // namespace

constinit Shape double_crystal_ball = make_shape<DoubleCrystalBall>("double_crystal_ball", 90);

}  // namespace halocline::likelihood::shapes
