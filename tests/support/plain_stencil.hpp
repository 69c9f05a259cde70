#pragma once

// A stencil as its user would write it without one: the whole grid on one rank, a Halo for the ghosts, and a plain loop
// over plain numbers.

#include <array>
#include <vector>

#include <halocline/comm/halo.hpp>

#include "support/helpers.hpp"

namespace halocline::test {

struct PlainCell {
  std::array<int, max_dimensions> index;
  Index step;
};

template <class T, int Dim>
class PlainField {
 public:
  using View = Kokkos::View<typename Grid<Dim>::template DataType<T>, Kokkos::LayoutRight, Kokkos::HostSpace>;

  explicit PlainField(const Grid<Dim>& whole)
      : view_(whole.template make_field<T>("halocline::test::plain", Kokkos::HostSpace())),
        held_(whole.padded_block()) {}

  [[nodiscard]] const View& view() const { return view_; }
  T& operator[](const Point& cell) const {
    return view_.data()[ravel(relative_to({.lo = cell}, held_.lo).lo, held_.extents())];
  }

  /// As an update takes it.
  [[nodiscard]] auto around(const Point& cell) const {
    return [this, cell](auto... offsets) {
      const Point offset{offsets...};
      return (*this)[{cell[0] + offset[0], cell[1] + offset[1], cell[2] + offset[2]}];
    };
  }

 private:
  View view_;
  Box held_;
};

/// All of `grid`, on this rank alone, with ghosts as wide as the reach.
template <int Dim, class Layout>
Grid<Dim> whole_of(const Grid<Dim, Layout>& grid, const PerAxis<Index>& reach) {
  const Decomposition& blocks = grid.decomposition();
  std::array<Index, Dim> extents{};
  std::copy_n(blocks.domain().hi.begin(), Dim, extents.begin());
  const PerAxis<bool> periodic{blocks.periodic(0), blocks.periodic(1), blocks.periodic(2)};
  return {grid.communicator().split(grid.communicator().rank()),
          extents,
          {.halo_width = reach, .corners = true, .periodic = periodic}};
}

}  // namespace halocline::test
