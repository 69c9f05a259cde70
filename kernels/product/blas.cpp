#include <KokkosKernels_config.h>
#include <Kokkos_Macros.hpp>
#include <dlfcn.h>

#include <halocline/kernels/product/multiply.hpp>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace halocline::product {
namespace {

/// Null if the BLAS that the program was started with lacks it.
template <class Function>
Function* find_function(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

}  // namespace

void set_blas_threads(int threads) {
  static int present = 0;
  if (threads == present) return;
  present = threads;
#ifdef KOKKOS_ENABLE_OPENMP
  omp_set_num_threads(threads);  // Kokkos names its own number at each dispatch
#endif
  for (const char* name : {"openblas_set_num_threads", "MKL_Set_Num_Threads"}) {
    if (auto* const set = find_function<void(int)>(name)) set(threads);
  }
}

std::string blas_name() {
#ifdef KOKKOSKERNELS_ENABLE_TPL_BLAS
  auto* const core = find_function<const char*()>("openblas_get_corename");
  return core != nullptr ? std::string("OpenBLAS for ") + core() : "the one that Kokkos Kernels was built with";
#else
  return "none: Kokkos Kernels' own loops, which are much slower";
#endif
}

}  // namespace halocline::product
