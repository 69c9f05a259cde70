#pragma once

#include "stencil.hpp"

namespace halocline::detail {

/// One step for the cells of `pass.box` in row (z, y), straight from field to field.
template <int Dim>
void sweep_row(const Rows& rows, const DiffusionPass& pass, const Stencil<Dim, double> stencil, Index z, Index y) {
  const Box& domain = pass.domain;
  const double* const centre = rows.source(z, y);
  double* const result = rows.target(z, y);
  const std::array beside{z > domain.lo[z_axis], z + 1 < domain.hi[z_axis], y > domain.lo[y_axis],
                          y + 1 < domain.hi[y_axis]};
  const Index z_stride = rows.z_stride;
  const Index y_stride = rows.y_stride;

  // `exists(i)` tells whether the i-th neighbouring row is in the domain.
  const auto update = [=](Index x, double x_below, double x_above, auto exists) {
    const auto at = [&](int i, Index offset) { return exists(i) ? centre[x + offset] : 0.0; };
    const double sideways = Dim == 3 ? at(2, -y_stride) + at(3, y_stride) : 0.0;
    result[x] = stencil(centre[x], at(0, -z_stride) + x_above, at(1, z_stride) + x_below, sideways);
  };
  const auto update_anywhere = [&](Index x) {
    update(x, x > domain.lo[x_axis] ? centre[x - 1] : 0.0, x + 1 < domain.hi[x_axis] ? centre[x + 1] : 0.0,
           [&](int i) { return beside[i]; });
  };

  Index begin = pass.box.lo[x_axis];
  Index end = pass.box.hi[x_axis];
  if (!beside[0] || !beside[1] || (Dim == 3 && (!beside[2] || !beside[3]))) {
    while (begin < end) update_anywhere(begin++);
    return;
  }
  if (begin == domain.lo[x_axis]) update_anywhere(begin++);
  if (end == domain.hi[x_axis] && begin < end) update_anywhere(--end);
#pragma omp simd
  for (Index x = begin; x < end; ++x) update(x, centre[x - 1], centre[x + 1], [](int) { return true; });
}

}  // namespace halocline::detail
