#include <cstdlib>
#include <cstring>
#include <set>
#include <thread>
#include <utility>

#include <unistd.h>

#include <halocline/comm/guest.hpp>

#include "backend/detail/kokkos.hpp"
#include "detail/communicator_state.hpp"
#include "detail/failure.hpp"
#include "detail/kokkos_start.hpp"

namespace halocline::guest {
namespace {

bool we_started_mpi = false;

std::set<std::string> variable_names() {
  std::set<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) names.emplace(*entry, std::strcspn(*entry, "="));
  return names;
}

/// Without a launcher, Open MPI would start a daemon, which a notebook's interrupt kills; and it leaves variables that
/// make any launcher fail that the program starts later.
void start_mpi() {
  const std::set<std::string> before = variable_names();
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  int argc = 0;
  char** argv = nullptr;
  we_started_mpi = detail::mpi::start(argc, argv);
  if (detail::mpi::place_in_world().second > 1) return;
  for (const std::string& name : variable_names()) {
    if (!before.contains(name)) unsetenv(name.c_str());
  }
}

}  // namespace

Communicator world() {
  if (!detail::mpi::running()) start_mpi();
  Communicator all = of_fortran(detail::mpi::world_handle());
  detail::refuse_copies(all.size());
  return all;
}

Communicator alone() {
  if (!detail::mpi::running()) start_mpi();
  return of_fortran(detail::mpi::self_handle());
}

void leave() {
  if (std::exchange(we_started_mpi, false)) detail::mpi::finish();
}

Communicator with_kokkos(const Communicator& communicator, int threads) {
  static const std::thread::id owner = std::this_thread::get_id();
  if (std::this_thread::get_id() != owner) throw Error("only one thread may run Kokkos, and another has started it");
  const detail::CommunicatorState& state = communicator.state();
  if (!state.with_kokkos) {
    const int programs_threads = detail::kokkos::default_threads();
    int argc = 0;
    if (detail::start_kokkos(state.all, argc, nullptr, threads, false)) std::atexit(detail::kokkos::finish);
    detail::kokkos::set_default_threads(programs_threads);
    detail::check_thread_support(detail::kokkos::threads(), communicator.rank() == 0);
    state.with_kokkos = detail::survey(state.all.duplicate(), detail::kokkos::threads(), state.emulated_node);
  }
  return *state.with_kokkos;
}

void fail() {
  const auto [rank, ranks] = detail::mpi::place_in_world();
  detail::end_job_for_exception(rank, ranks);
}

}  // namespace halocline::guest
