#pragma once

// Kokkos may have been built with Serial, with OpenMP, or with both.

#include <variant>

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_SERIAL
#define HALOCLINE_IF_SERIAL(action) action(Kokkos::Serial)
#else
#define HALOCLINE_IF_SERIAL(action)
#endif
#ifdef KOKKOS_ENABLE_OPENMP
#define HALOCLINE_IF_OPENMP(action) action(Kokkos::OpenMP)
#else
#define HALOCLINE_IF_OPENMP(action)
#endif

/// Expands action(Space) for each execution space that the kernels are built for.
#define HALOCLINE_FOR_EACH_SPACE(action) HALOCLINE_IF_SERIAL(action) HALOCLINE_IF_OPENMP(action)

namespace halocline {

/// Where a dispatch costs least.
#ifdef KOKKOS_ENABLE_SERIAL
using LightestSpace = Kokkos::Serial;
#else
using LightestSpace = Kokkos::OpenMP;
#endif

/// Any of those spaces. It lets a function that takes one be compiled into the library.
#if defined(KOKKOS_ENABLE_SERIAL) && defined(KOKKOS_ENABLE_OPENMP)
using AnySpace = std::variant<Kokkos::Serial, Kokkos::OpenMP>;
#else
using AnySpace = std::variant<LightestSpace>;
#endif

/// Calls `body` with the space itself.
template <class Body>
auto with_space(const AnySpace& space, const Body& body) {
  return std::visit(body, space);
}

/// A caller's matrix or table, in any layout.
template <class Scalar>
using AnyMatrix = Kokkos::View<Scalar**, Kokkos::LayoutStride, Kokkos::HostSpace>;

}  // namespace halocline
