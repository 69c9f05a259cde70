#include <algorithm>
#include <cstdlib>
#include <exception>

#include <Kokkos_Core.hpp>

#include <halocline/base/refusal.hpp>
#include <halocline/comm/codec.hpp>
#include <halocline/comm/hardware.hpp>
#include <halocline/comm/runtime.hpp>

#include "detail/communicator_state.hpp"
#include "detail/failure.hpp"
#include "detail/hardware_map.hpp"
#include "event_log/detail/log.hpp"

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace halocline {
namespace {

/// OpenMP's default is every processor that the rank may use, which oversubscribes unless each rank has its own.
/// Collective over the ranks that share a host.
int fair_share_of_cores([[maybe_unused]] const detail::mpi::Comm& host) {
#ifdef KOKKOS_ENABLE_OPENMP
  std::string own;
  Codec<std::vector<int>>::write(detail::usable_cores(), own);
  std::vector<Binding> ranks;
  for (std::string_view theirs : host.all_gather(own))
    ranks.push_back({.cores = Codec<std::vector<int>>::read(theirs)});
  return std::min(fair_threads(ranks[host.rank()], ranks, local_hardware().allowed_cores), omp_get_max_threads());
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

void start_kokkos(std::vector<std::string> arguments, int threads, int default_threads) {
  const auto names_threads = [](const std::string& argument) { return argument.find("threads=") != std::string::npos; };
  const bool user_chose = std::getenv("OMP_NUM_THREADS") != nullptr || std::getenv("KOKKOS_NUM_THREADS") != nullptr ||
                          std::ranges::any_of(arguments, names_threads);
  if (threads == 0 && !user_chose) threads = default_threads;
  if (threads > 0) {
    std::erase_if(arguments, names_threads);
    unsetenv("KOKKOS_NUM_THREADS");  // Kokkos 3 aborts if it disagrees with the flag
    arguments.push_back((KOKKOS_VERSION < 30700 ? "--kokkos-threads=" : "--kokkos-num-threads=") +
                        std::to_string(threads));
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
  try {
    const auto all = detail::mpi::Comm::duplicate_world();
    detail::end_job_on_uncaught_exceptions(all.size() > 1 ? all.rank() : launched_rank(), all.size());
    detail::refuse_copies(all.size());
    // The virtual cluster's nodes each believe that they have the host to themselves.
    const int fair_share = fair_share_of_cores(detail::tracing::pretend_nodes().empty() ? all.split_shared() : all);
    const bool threads_denied = started_mpi_ && !detail::mpi::thread_support().other_threads;
    if (!Kokkos::is_initialized()) {
      start_kokkos(take_kokkos_arguments(argc, argv), options.threads, threads_denied ? 1 : fair_share);
      started_kokkos_ = true;
    }
    const int threads = Kokkos::DefaultHostExecutionSpace().concurrency();
    const Communicator world = detail::survey(all, threads);
    world.agree([&] {
      if (!threads_denied || threads == 1) return;
      reject(
          "{} does not provide MPI_THREAD_FUNNELED, so a rank cannot have {} threads; set "
          "OMP_NUM_THREADS=1, or use another MPI",
          mpi_library_name(), threads);
    });
    if (!started_mpi_) detail::check_thread_support(threads, world.rank() == 0);
    world_ = world;
  } catch (const InputError&) {  // on every rank, so all can end in order
    end();
    throw;
  }
}

Runtime::~Runtime() {
  detail::end_job_if_broken();
  end();
}

void Runtime::end() {
  world_.reset();
  if (started_kokkos_) Kokkos::finalize();
  if (started_mpi_ && std::uncaught_exceptions() <= exceptions_) detail::mpi::finish();
}

void Runtime::abort(int status) { detail::mpi::abort_job(status); }

void Runtime::fail(std::string_view cause, int status) { detail::end_job(cause, status); }

bool built_with_mpi() { return detail::mpi::available(); }

std::string mpi_library_name() { return detail::mpi::library_name(); }

}  // namespace halocline
