#pragma once

#include <halocline/kernels/diffusion_pass.hpp>
#include <halocline/kernels/stencil/maths.hpp>

namespace halocline {

/// Explicit heat diffusion as the update of a stencil: u += rate * (sum of the 2 Dim neighbours - 2 Dim u).
template <int Dim>
class DiffusionUpdate {
 public:
  explicit DiffusionUpdate(double rate)
      : neighbour_weight_(diffusion_weight(rate)), own_weight_(1 - 2 * Dim * neighbour_weight_) {}

  /// The first pair that a cell adds is the last pair of its diagonal neighbour, which saves an addition.
  template <class Field>
  HALOCLINE_FORCE_INLINE auto operator()(const Field& u) const {
    if constexpr (Dim == 2) {
      return weigh(u(0, 0), (u(1, 0) + u(0, -1)) + (u(-1, 0) + u(0, 1)));
    } else {
      return weigh(u(0, 0, 0), ((u(1, 0, 0) + u(0, 0, -1)) + (u(0, -1, 0) + u(0, 1, 0))) + (u(-1, 0, 0) + u(0, 0, 1)));
    }
  }

 private:
  template <class Value>
  [[nodiscard]] HALOCLINE_FORCE_INLINE Value weigh(const Value& own, const Value& neighbours) const {
    return multiply_add(neighbour_weight_, neighbours, own_weight_ * own);
  }

  double neighbour_weight_;
  double own_weight_;
};

}  // namespace halocline
