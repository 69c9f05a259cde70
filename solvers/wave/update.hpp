#pragma once

#include <halocline/kernels/stencil/maths.hpp>
#include <halocline/solvers/wave/problem.hpp>

namespace halocline::wave {

/// One step, as the update of a Stencil. Its coefficient field is (speed * time step / spacing)^2.
template <int Dim, int Radius>
class Update {
 public:
  static constexpr int dimensions = Dim;
  /// Ahead of a wave the values fall towards the subnormal numbers, on which some processors stall. They become 0 here.
  static constexpr float least = 1e-25F;

  Update() {
    const std::vector<double> weights = difference_weights(2 * Radius);
    for (int k = 0; k <= Radius; ++k) weights_[k] = static_cast<float>(weights[k] * (k == 0 ? Dim : 1));
  }

  template <class Field>
  HALOCLINE_FORCE_INLINE auto operator()(const Field& u, const Field& before, const Field& coefficient) const {
    const auto next = multiply_add(own(coefficient), laplacian<Radius>(u), own(u) + (own(u) - own(before)));
    return select(halocline::abs(next) < least, 0.0F, next);
  }

 private:
  template <class Field>
  HALOCLINE_FORCE_INLINE static auto own(const Field& u) {
    if constexpr (Dim == 2) {
      return u(0, 0);
    } else {
      return u(0, 0, 0);
    }
  }

  /// Its terms up to the distance K.
  template <int K, class Field>
  [[nodiscard]] HALOCLINE_FORCE_INLINE auto laplacian(const Field& u) const {
    if constexpr (K == 0) {
      return weights_[0] * own(u);
    } else if constexpr (Dim == 2) {
      return multiply_add(weights_[K], (u(K, 0) + u(-K, 0)) + (u(0, K) + u(0, -K)), laplacian<K - 1>(u));
    } else {
      const auto ring = (u(K, 0, 0) + u(-K, 0, 0)) + (u(0, K, 0) + u(0, -K, 0)) + (u(0, 0, K) + u(0, 0, -K));
      return multiply_add(weights_[K], ring, laplacian<K - 1>(u));
    }
  }

  PlainArray<float, Radius + 1> weights_{};
};

/// Calls visit(update) with the problem's, if it has one.
template <int Dim = 2, int Radius = 1, class Visit>
void with_update(const Problem& problem, const Visit& visit) {
  if (problem.dimensions() == Dim && problem.order == 2 * Radius) return visit(Update<Dim, Radius>());
  if constexpr (Radius < 4) {
    with_update<Dim, Radius + 1>(problem, visit);
  } else if constexpr (Dim < 3) {
    with_update<Dim + 1, 1>(problem, visit);
  }
}

}  // namespace halocline::wave
