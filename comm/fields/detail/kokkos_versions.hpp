#pragma once

// What differs for Views and dispatches between the versions of Kokkos that the library supports, 3.4 and later.

#include <string>

#include <Kokkos_Core.hpp>

#include <halocline/mpi_models/exact_sum.hpp>

namespace halocline {

namespace detail {

/// Host memory that a device copies to and from by itself.
#if KOKKOS_VERSION >= 40000 && defined(KOKKOS_HAS_SHARED_HOST_PINNED_SPACE)
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

template <class Space>
void fence(const Space& space, [[maybe_unused]] const std::string& label) {
#if KOKKOS_VERSION < 30500
  space.fence();
#else
  space.fence(label);
#endif
}

}  // namespace detail

#if KOKKOS_VERSION < 30700
/// These versions join the threads' parts of a reduction through volatile references.
inline void operator+=(volatile ExactSum& sum, const volatile ExactSum& more) {
  const_cast<ExactSum&>(sum) += const_cast<const ExactSum&>(more);
}
#endif

}  // namespace halocline
