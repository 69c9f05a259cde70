#pragma once

#include <halocline/kernels/spaces.hpp>

#include "workloads/context.hpp"

namespace halocline::drivers {

/// Calls `body` with the back end's execution space.
template <class Body>
auto with_space([[maybe_unused]] Backend backend, const Body& body) {
#ifdef KOKKOS_ENABLE_OPENMP
  if (backend == Backend::openmp) return body(Kokkos::OpenMP{});
#endif
  return body(LightestSpace{});
}

}  // namespace halocline::drivers
