#pragma once

#include <halocline/kernels/spaces.hpp>

#include "workloads/context.hpp"

namespace halocline::drivers {

inline AnySpace space_of([[maybe_unused]] Backend backend) {
#ifdef KOKKOS_ENABLE_OPENMP
  if (on_host(backend) == Backend::openmp) return Kokkos::OpenMP{};
#endif
  return LightestSpace{};
}

}  // namespace halocline::drivers
