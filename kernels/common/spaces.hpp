#pragma once

// Kokkos may have been built with Serial, with OpenMP, or with both.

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

}  // namespace halocline
