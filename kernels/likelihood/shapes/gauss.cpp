#include "likelihood/detail/shape_kit.hpp"

namespace halocline::likelihood::shapes {
namespace {

struct Gauss {
  static constexpr std::array arguments{Argument{"mu"}, Argument{"sigma", true}};

  template <class T>
  static T density(T x, Range, T mu, T sigma) {
    return exp(square(x - mu) * (-0.5 / square(sigma)));
  }

  template <class T>
  static T integral(Range part, Range, T mu, T sigma) {
    return sigma * gauss_integral((part.low - mu) / sigma, (part.high - mu) / sigma);
  }
};

}  // namespace

constinit Shape gauss = make_shape<Gauss>("gauss", 30);

}  // namespace halocline::likelihood::shapes
