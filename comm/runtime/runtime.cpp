#include <exception>
#include <string>

#include <halocline/base/refusal.hpp>
#include <halocline/comm/runtime.hpp>

#include "backend/detail/kokkos.hpp"
#include "detail/communicator_state.hpp"
#include "detail/failure.hpp"
#include "detail/kokkos_start.hpp"

namespace halocline {

Runtime::Runtime(int& argc, char**& argv, const RuntimeOptions& options)
    : exceptions_(std::uncaught_exceptions()), started_mpi_(detail::mpi::start(argc, argv)) {
  try {
    const auto all = detail::mpi::Comm::duplicate_world();
    detail::end_job_on_uncaught_exceptions(all.size() > 1 ? all.rank() : launched_rank(), all.size());
    detail::refuse_copies(all.size());
    const bool threads_denied = started_mpi_ && !detail::mpi::thread_support().other_threads;
    started_kokkos_ = detail::start_kokkos(all, argc, argv, options.threads, threads_denied);
    const int threads = detail::kokkos::threads();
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
  if (started_kokkos_) detail::kokkos::finish();
  if (started_mpi_ && std::uncaught_exceptions() <= exceptions_) detail::mpi::finish();
}

void Runtime::abort(int status) { detail::mpi::abort_job(status); }

void Runtime::fail(std::string_view cause, int status) { detail::end_job(cause, status); }

std::vector<std::string> visible_gpus() { return detail::kokkos::gpus(); }

bool built_with_mpi() { return detail::mpi::available(); }

std::string mpi_library_name() { return detail::mpi::library_name(); }

}  // namespace halocline
