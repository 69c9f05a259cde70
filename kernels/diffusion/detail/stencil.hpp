#pragma once

#include <halocline/kernels/diffusion_pass.hpp>

#include "common/detail/pack.hpp"

namespace halocline::detail {

/// The one expression for a cell's update, for doubles and for packs: every path through it gives the same bits.
/// z is the slowest axis and x the fastest; y exists only in three dimensions.
template <int Dim, class T>
class Stencil {
 public:
  explicit Stencil(double rate)
      : neighbour_weight_(T{} + diffusion_weight(rate)), own_weight_(1.0 - 2.0 * Dim * neighbour_weight_) {}

  /// `leading` is z-below plus x-above and `trailing` is z-above plus x-below. One cell's trailing sum is the leading
  /// sum of its diagonal neighbour, which saves an addition. `sideways` is y-below plus y-above.
  T operator()(T centre, T leading, T trailing, T sideways) const {
    const T sum = Dim == 3 ? (trailing + sideways) + leading : trailing + leading;
    return multiply_add(neighbour_weight_, sum, own_weight_ * centre);
  }

 private:
  T neighbour_weight_;
  T own_weight_;
};

inline constexpr int z_axis = 0;
inline constexpr int y_axis = 1;
inline constexpr int x_axis = 2;

/// Moves a two-dimensional pass's second axis to x, which leaves y one cell deep.
inline DiffusionPass to_zyx(int dimensions, DiffusionPass pass) {
  if (dimensions == 2) {
    for (Point* point : {&pass.box.lo, &pass.box.hi, &pass.domain.lo, &pass.domain.hi}) {
      std::swap((*point)[y_axis], (*point)[x_axis]);
    }
  }
  return pass;
}

/// The source and the target of a pass, row by row.
struct Rows {
  const double* from;
  double* to;
  Index z_stride;
  Index y_stride;

  [[nodiscard]] const double* source(Index z, Index y) const { return from + z * z_stride + y * y_stride; }
  [[nodiscard]] double* target(Index z, Index y) const { return to + z * z_stride + y * y_stride; }
};

}  // namespace halocline::detail
