#pragma once

#include <Kokkos_Core.hpp>

namespace halocline {

using Vector = Kokkos::View<double*, Kokkos::LayoutRight, Kokkos::HostSpace>;

/// to = factor * from, by Kokkos Kernels if the build has it: the simplest stream through memory, and so the measure
/// of its bandwidth.
template <class ExecutionSpace>
void scaled_copy(const ExecutionSpace& space, double factor, const Vector& from, const Vector& to);

}  // namespace halocline
