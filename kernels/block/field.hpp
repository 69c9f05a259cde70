#pragma once

#include <type_traits>

#include <Kokkos_Core.hpp>

namespace halocline {

/// A two- or three-dimensional array of doubles in C order.
template <int Dim>
  requires(Dim == 2 || Dim == 3)
using Field = Kokkos::View<std::conditional_t<Dim == 2, double**, double***>, Kokkos::LayoutRight, Kokkos::HostSpace>;

}  // namespace halocline
