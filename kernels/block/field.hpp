#pragma once

#include <type_traits>

#include <Kokkos_Core.hpp>

#include <halocline/mpi_models/box.hpp>

namespace halocline {

/// A two- or three-dimensional array of doubles in C order.
template <int Dim>
  requires(Dim == 2 || Dim == 3)
using Field = Kokkos::View<std::conditional_t<Dim == 2, double**, double***>, Kokkos::LayoutRight, Kokkos::HostSpace>;

template <class View>
Point extents_of(const View& view) {
  Point extents{1, 1, 1};
  for (int axis = 0; axis < static_cast<int>(View::rank); ++axis) extents[axis] = static_cast<Index>(view.extent(axis));
  return extents;
}

}  // namespace halocline
