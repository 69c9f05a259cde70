#include <memory>
#include <numeric>

#include <halocline/comm/from_mpi.hpp>
#include <halocline/comm/guest.hpp>
#include <halocline/comm/runtime.hpp>

#include "backend/detail/kokkos.hpp"
#include "handle.hpp"
#include "runtime/detail/communicator_state.hpp"

namespace halocline {
namespace {

namespace mpi = detail::mpi;

void check_mpi_running() {
  if (!mpi::running()) throw Error("a communicator can be taken only between MPI_Init and MPI_Finalize");
}

void check_usable(MPI_Comm comm, int threads) {
  if (comm == MPI_COMM_NULL) throw InputError("the communicator is MPI_COMM_NULL");
  if (comm == MPI_Comm{}) throw InputError("the communicator is none of " + mpi::library_name() + "'s");
  detail::check_thread_support(threads, launched_rank() == 0);
}

Communicator duplicate_of(MPI_Comm comm, int threads) {
  int inter = 0;
  mpi::check(MPI_Comm_test_inter(comm, &inter), "MPI_Comm_test_inter");
  if (inter != 0) throw InputError("the communicator is an intercommunicator; merge it first");
  const std::vector<std::int32_t> ranks = mpi::ranks_in(MPI_COMM_WORLD, comm);
  const std::uint64_t instance = std::accumulate(ranks.begin(), ranks.end(), std::uint64_t{1}, mpi::child_instance);
  mpi::Comm copy(mpi::make_handle("MPI_Comm_dup", instance, [&](MPI_Comm* made) { return MPI_Comm_dup(comm, made); }));
  return detail::survey(std::move(copy), threads);
}

/// MPI's own communicators end in MPI_Finalize. Some ranks may still have plans then, and would not join in freeing.
int forget_duplicate(MPI_Comm comm, int /*key*/, void* kept, void* /*extra*/) {
  if (comm != MPI_COMM_WORLD && comm != MPI_COMM_SELF) delete static_cast<Communicator*>(kept);
  return MPI_SUCCESS;
}

int make_key() {
  int key = MPI_KEYVAL_INVALID;
  mpi::check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_duplicate, &key, nullptr), "MPI_Comm_create_keyval");
  return key;
}

}  // namespace

Communicator from_mpi(MPI_Comm comm) {
  check_mpi_running();
  if (!detail::kokkos::running()) throw Error("from_mpi must be called after Kokkos::initialize");
  check_usable(comm, detail::kokkos::threads());
  return duplicate_of(comm, detail::kokkos::threads());
}

Communicator guest::of_mpi(MPI_Comm comm) {
  check_mpi_running();
  check_usable(comm, 1);
  static const int key = make_key();
  void* kept = nullptr;
  int found = 0;
  mpi::check(MPI_Comm_get_attr(comm, key, &kept, &found), "MPI_Comm_get_attr");
  if (found == 0) {
    kept = new Communicator(duplicate_of(comm, 1));
    mpi::check(MPI_Comm_set_attr(comm, key, kept), "MPI_Comm_set_attr");
  }
  return *static_cast<Communicator*>(kept);
}

MPI_Comm guest::from_fortran(int handle) {
  check_mpi_running();
  return MPI_Comm_f2c(handle);
}

Communicator guest::of_fortran(int handle) { return of_mpi(from_fortran(handle)); }

}  // namespace halocline
