#include <halocline/kernels/scaled_copy.hpp>
#include <halocline/kernels/spaces.hpp>

#ifdef HALOCLINE_HAS_KOKKOS_KERNELS
#include <KokkosBlas1_scal.hpp>
#endif

namespace halocline {

template <class ExecutionSpace>
void scaled_copy([[maybe_unused]] const ExecutionSpace& space, double factor, const Vector& from, const Vector& to) {
#ifdef HALOCLINE_HAS_KOKKOS_KERNELS
  // Kokkos Kernels 3 takes the execution space from the Views' type.
  using On = Kokkos::View<double*, Kokkos::LayoutLeft, Kokkos::Device<ExecutionSpace, Kokkos::HostSpace>>;
  KokkosBlas::scal(On(to.data(), to.size()), factor, On(from.data(), from.size()));
#else
  Kokkos::parallel_for("halocline::scaled_copy",
                       Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::size_t>>(space, 0, to.size()),
                       [=](std::size_t i) { to(i) = factor * from(i); });
#endif
}

#define HALOCLINE_INSTANTIATE(Space) template void scaled_copy(const Space&, double, const Vector&, const Vector&);
HALOCLINE_FOR_EACH_SPACE(HALOCLINE_INSTANTIATE)

}  // namespace halocline
