#include "kokkos.hpp"

#include <array>

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace halocline::detail::kokkos {
namespace {

Hooks installed;

void enter_kernel(const char* label, std::uint32_t /*device*/, std::uint64_t* /*number*/) {
  installed.enter_kernel(label);
}
void leave_kernel(std::uint64_t /*number*/) { installed.leave_kernel(); }

}  // namespace

bool running() { return Kokkos::is_initialized(); }

void start(std::vector<std::string> arguments, int threads) {
  if (threads > 0)
    arguments.push_back((KOKKOS_VERSION < 30700 ? "--kokkos-threads=" : "--kokkos-num-threads=") +
                        std::to_string(threads));
  // Kokkos warns about bindings on every rank's standard output; check_bindings says more, and once.
  arguments.insert(arguments.begin(), {"halocline", "--kokkos-disable-warnings"});
  std::vector<char*> pointers(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
  int count = static_cast<int>(arguments.size());
  Kokkos::initialize(count, pointers.data());
}

void finish() { Kokkos::finalize(); }

int threads() { return Kokkos::DefaultHostExecutionSpace().concurrency(); }

void on_each_thread(const std::string& label, void (*work)(const void* context, int thread), const void* context) {
  const Kokkos::DefaultHostExecutionSpace space;
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(space, 0, threads()),
                       [=](int thread) { work(context, thread); });
  space.fence();
}

#ifdef KOKKOS_ENABLE_OPENMP
int default_threads() { return omp_get_max_threads(); }
void set_default_threads(int count) { omp_set_num_threads(count); }

std::vector<int> pinned_processors() {
  std::vector<int> processors;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    const std::size_t known = processors.size();
    processors.resize(known + omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, processors.data() + known);
  }
  return processors;
}
#else
int default_threads() { return 1; }
void set_default_threads(int /*count*/) {}
std::vector<int> pinned_processors() { return {}; }
#endif

#ifdef KOKKOS_ENABLE_CUDA
bool needs_gpu() { return true; }

std::vector<std::string> gpus() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) return {};
  std::vector<std::string> addresses;
  for (int device = 0; device < count; ++device) {
    std::array<char, 32> address{};
    cudaDeviceGetPCIBusId(address.data(), address.size(), device);
    addresses.emplace_back(address.data());
  }
  return addresses;
}
#else
bool needs_gpu() { return false; }
std::vector<std::string> gpus() { return {}; }
#endif

std::shared_ptr<void> install(const Hooks& hooks) {
  namespace tools = Kokkos::Tools::Experimental;
  std::shared_ptr<void> restorer(&installed, [other = tools::get_callbacks()](void*) { tools::set_callbacks(other); });
  installed = hooks;
  tools::EventSet events{};
  events.begin_parallel_for = events.begin_parallel_reduce = events.begin_parallel_scan = enter_kernel;
  events.end_parallel_for = events.end_parallel_reduce = events.end_parallel_scan = leave_kernel;
  events.push_region = hooks.enter_region;
  events.pop_region = hooks.leave_region;
  tools::set_callbacks(events);
  return restorer;
}

}  // namespace halocline::detail::kokkos
