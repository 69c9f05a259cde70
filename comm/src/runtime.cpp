#include <algorithm>
#include <cstdlib>
#include <exception>
#include <string_view>

#include <Kokkos_Core.hpp>

#include <halocline/comm/detail/kokkos_versions.hpp>
#include <halocline/comm/hardware.hpp>
#include <halocline/comm/runtime.hpp>
#include <halocline/mpi_models/detail/text.hpp>

#include "detail/communicator_state.hpp"
#include "detail/failure.hpp"

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace halocline {
namespace {

/// OpenMP's default is every processor that the rank may use, which oversubscribes unless each rank has its own.
int fair_share_of_cores([[maybe_unused]] int ranks_on_node) {
#ifdef KOKKOS_ENABLE_OPENMP
  const Hardware hardware = local_hardware();
  return std::max(std::min(omp_get_max_threads() / hardware.threads_per_core, hardware.cores / ranks_on_node), 1);
#else
  return 1;
#endif
}

std::vector<std::string> take_kokkos_arguments(int& argc, char** argv) {
  std::vector<std::string> taken;
  int kept = 0;
  for (int i = 0; i < argc; ++i) {
    if (std::string_view(argv[i]).starts_with("--kokkos-")) {
      taken.emplace_back(argv[i]);
    } else {
      argv[kept++] = argv[i];
    }
  }
  if (kept < argc) argv[kept] = nullptr;
  argc = kept;
  return taken;
}

void start_kokkos(std::vector<std::string> arguments, int threads, int ranks_on_node) {
  const auto names_threads = [](const std::string& argument) { return argument.find("threads=") != std::string::npos; };
  const bool user_chose = std::getenv("OMP_NUM_THREADS") != nullptr || std::getenv("KOKKOS_NUM_THREADS") != nullptr ||
                          std::ranges::any_of(arguments, names_threads);
  if (threads == 0 && !user_chose) threads = fair_share_of_cores(ranks_on_node);
  if (threads > 0) {
    std::erase_if(arguments, names_threads);
    unsetenv("KOKKOS_NUM_THREADS");  // Kokkos 3 aborts if it disagrees with the flag
    arguments.push_back(std::string(detail::kokkos_threads_flag) + std::to_string(threads));
  }
  // Kokkos warns about bindings on every rank's standard output; check_bindings says more, and once.
  arguments.insert(arguments.begin(), {"halocline", "--kokkos-disable-warnings"});

  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(), [](std::string& argument) { return argument.data(); });
  int count = static_cast<int>(arguments.size());
  Kokkos::initialize(count, pointers.data());
}

}  // namespace

Runtime::Runtime(int& argc, char**& argv, const RuntimeOptions& options)
    : exceptions_(std::uncaught_exceptions()), started_mpi_(detail::mpi::start(argc, argv)) {
  const auto all = detail::mpi::Comm::duplicate_world();
  detail::end_job_on_uncaught_exceptions(all.rank(), all.size());
  // The virtual cluster's nodes each believe that they have the host to themselves.
  const int ranks_on_node = detail::on_virtual_cluster() ? all.size() : all.split_shared().size();
  if (!Kokkos::is_initialized()) {
    start_kokkos(take_kokkos_arguments(argc, argv), options.threads, ranks_on_node);
    started_kokkos_ = true;
  }
  world_ = detail::survey(all, Kokkos::DefaultHostExecutionSpace().concurrency());
}

Runtime::~Runtime() {
  detail::end_job_if_broken();
  world_.reset();
  if (started_kokkos_) Kokkos::finalize();
  if (started_mpi_ && std::uncaught_exceptions() <= exceptions_) detail::mpi::finish();
}

void Runtime::abort(int status) { detail::mpi::abort_job(status); }

void Runtime::fail(std::string_view cause, int status) { detail::end_job(cause, status); }

bool built_with_mpi() { return detail::mpi::available(); }

std::string mpi_library_name() { return detail::mpi::library_name(); }

int launched_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* const value = std::getenv(name)) return static_cast<int>(detail::parse_integer(value).value_or(1));
  }
  return 1;
}

}  // namespace halocline
