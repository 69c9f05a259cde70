#pragma once

#include <algorithm>
#include <array>

#include "stencil.hpp"

namespace halocline::detail {

/// One step for the cells of `pass.box` in row (z, y), straight from field to field.
template <int Dim>
void sweep_row(const Rows& rows, const DiffusionPass& pass, const Stencil<Dim, double> stencil, Index z, Index y) {
  static constexpr std::array<double, 1024> zeros{};  // stand for a row outside the domain
  const Box& domain = pass.domain;
  for (Index start = pass.box.lo[x_axis]; start < pass.box.hi[x_axis]; start += std::ssize(zeros)) {
    const double* const centre = rows.source(z, y) + start;
    double* const result = rows.target(z, y) + start;
    const double* const z_below = z > domain.lo[z_axis] ? centre - rows.z_stride : zeros.data();
    const double* const z_above = z + 1 < domain.hi[z_axis] ? centre + rows.z_stride : zeros.data();
    const double* const y_below = y > domain.lo[y_axis] ? centre - rows.y_stride : zeros.data();
    const double* const y_above = y + 1 < domain.hi[y_axis] ? centre + rows.y_stride : zeros.data();
    const auto update = [=](Index x, double x_below, double x_above) {
      result[x] = stencil(centre[x], z_below[x] + x_above, z_above[x] + x_below, y_below[x] + y_above[x]);
    };

    const Index first = domain.lo[x_axis] - start;
    const Index last = domain.hi[x_axis] - start - 1;
    const auto update_edge = [=](Index x) {
      update(x, x > first ? centre[x - 1] : 0.0, x < last ? centre[x + 1] : 0.0);
    };
    Index begin = 0;
    Index end = std::min<Index>(pass.box.hi[x_axis] - start, std::ssize(zeros));
    if (begin == first) update_edge(begin++);
    if (end > last && begin < end) update_edge(--end);
#pragma omp simd
    for (Index x = begin; x < end; ++x) update(x, centre[x - 1], centre[x + 1]);
  }
}

}  // namespace halocline::detail
