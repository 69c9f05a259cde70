#include <KokkosBlas1_scal.hpp>

#include <halocline/kernels/scaled_copy.hpp>

namespace halocline {

template <class ExecutionSpace>
void scaled_copy(const ExecutionSpace& /*space*/, double factor, const Vector& from, const Vector& to) {
  // Kokkos Kernels 3 takes the execution space from the Views' type.
  using On = Kokkos::View<double*, Kokkos::LayoutLeft, Kokkos::Device<ExecutionSpace, Kokkos::HostSpace>>;
  KokkosBlas::scal(On(to.data(), to.size()), factor, On(from.data(), from.size()));
}

template void scaled_copy(const Kokkos::Serial&, double, const Vector&, const Vector&);
#ifdef KOKKOS_ENABLE_OPENMP
template void scaled_copy(const Kokkos::OpenMP&, double, const Vector&, const Vector&);
#endif

}  // namespace halocline
