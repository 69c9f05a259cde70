#pragma once

// One step of heat diffusion in any execution space. Diffusion is its tuned twin for the host.

#include <cmath>
#include <string>

#include <Kokkos_Core.hpp>

#include <halocline/kernels/diffusion_pass.hpp>
#include <halocline/kernels/field.hpp>

namespace halocline {

namespace detail {

/// A thread takes a few rows at one x, and in three dimensions marches through some planes with them in its registers.
/// Neighbouring threads then read neighbouring cells, and a cell comes from memory little more than once.
template <int Dim>
class DiffusionStep {
 public:
  static constexpr int rows = Dim == 3 ? 4 : 8;
  static constexpr int planes = 32;

  DiffusionStep(const DiffusionPass& pass, double rate, const double* from, double* to, const Point& strides)
      : from_(from),
        to_(to),
        neighbour_weight_(diffusion_weight(rate)),
        own_weight_(1.0 - 2.0 * Dim * neighbour_weight_),
        z_(Dim == 3 ? Axis::of(pass, strides, 0) : Axis{0, 1, false, false, 0}),
        y_(Axis::of(pass, strides, Dim - 2)),
        x_(Axis::of(pass, strides, Dim - 1)),
        groups_(divide_up(y_.hi - y_.lo, rows)) {}

  [[nodiscard]] Index threads() const { return (x_.hi - x_.lo) * groups_ * divide_up(z_.hi - z_.lo, planes); }

  KOKKOS_INLINE_FUNCTION void operator()(Index thread) const {
    const Index line = thread / (x_.hi - x_.lo);
    const Index x = x_.lo + thread % (x_.hi - x_.lo);
    const Index y = y_.lo + line % groups_ * rows;
    const Index z = z_.lo + line / groups_ * planes;
    const Index first = z * z_.stride + y * y_.stride + x;
    march(from_ + first, to_ + first, z_.part(z, planes), y_.part(y, rows), x_.part(x, 1));
  }

 private:
  /// A thread's cells along one axis, and whether there is one before them and one after.
  struct Part {
    int count;
    bool below;
    bool above;
  };

  struct Axis {
    Index lo;
    Index hi;
    bool below;
    bool above;
    Index stride;

    static Axis of(const DiffusionPass& pass, const Point& strides, int axis) {
      const auto& [box, domain, steps] = pass;
      return {box.lo[axis], box.hi[axis], box.lo[axis] > domain.lo[axis], box.hi[axis] < domain.hi[axis],
              strides[axis]};
    }

    KOKKOS_INLINE_FUNCTION Part part(Index first, int most) const {
      return {hi - first < most ? static_cast<int>(hi - first) : most, first > lo || below, first + most < hi || above};
    }
  };

  using Column = Kokkos::Array<double, rows>;

  /// Zero where there is no cell.
  KOKKOS_FORCEINLINE_FUNCTION Column load(const double* from, bool exists, int count) const {
    Column column;
    for (int row = 0; row < rows; ++row) column[row] = exists && row < count ? from[row * y_.stride] : 0.0;
    return column;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Column from_row_before(const Column& column, double first) {
    Column result{{first}};
    for (int row = 1; row < rows; ++row) result[row] = column[row - 1];
    return result;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Column from_row_after(const Column& column, double last, int count) {
    Column result;
    for (int row = 1; row < rows; ++row) result[row - 1] = row < count ? column[row] : last;
    result[rows - 1] = last;
    return result;
  }

  KOKKOS_FORCEINLINE_FUNCTION void march(const double* __restrict from, double* __restrict to, Part z, Part y,
                                         Part x) const {
    Column z_below = load(from - z_.stride, Dim == 3 && z.below, y.count);
    Column centre = load(from, true, y.count);
    for (int plane = 0; plane < (Dim == 3 ? z.count : 1); ++plane, from += z_.stride, to += z_.stride) {
      const Column z_above = load(from + z_.stride, Dim == 3 && (plane + 1 < z.count || z.above), y.count);
      const Column x_below = load(from - 1, x.below, y.count);
      const Column x_above = load(from + 1, x.above, y.count);
      const double first = y.below ? from[-y_.stride] : 0.0;
      const double last = y.above ? from[y.count * y_.stride] : 0.0;
      const Column y_below = from_row_before(centre, first);
      const Column y_above = from_row_after(centre, last, y.count);
      for (int row = 0; row < rows; ++row) {
        // In the order of the host's Stencil.
        const double sum =
            Dim == 3 ? ((z_above[row] + x_below[row]) + (y_below[row] + y_above[row])) + (z_below[row] + x_above[row])
                     : (y_above[row] + x_below[row]) + (y_below[row] + x_above[row]);
        if (row < y.count) to[row * y_.stride] = fma(neighbour_weight_, sum, own_weight_ * centre[row]);
      }
      z_below = centre;
      centre = z_above;
    }
  }

  const double* from_;
  double* to_;
  double neighbour_weight_;
  double own_weight_;
  Axis z_;
  Axis y_;
  Axis x_;
  Index groups_;  // of rows
};

}  // namespace detail

/// Queues a pass of one step, as Diffusion::advance takes it. Its bits do not depend on how the cells are divided.
template <class Space, class View>
void diffuse_once(const Space& space, const DiffusionPass& pass, double rate, const View& from, const View& to) {
  constexpr int dimensions = static_cast<int>(View::rank);
  static_assert(std::is_same_v<typename View::array_layout, Kokkos::LayoutRight>);
  static const std::string label = "halocline::diffusion::step";
  if (pass.box.empty()) return;
  check_pass(pass, 1, extents_of(from), extents_of(to), from.data() == to.data());
  Point strides{};
  for (int axis = 0; axis < dimensions; ++axis) strides[axis] = static_cast<Index>(from.stride(axis));
  const detail::DiffusionStep<dimensions> step(pass, rate, from.data(), to.data(), strides);
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>(space, 0, step.threads()), step);
}

}  // namespace halocline
