#include <numeric>

#include <halocline/comm/from_mpi.hpp>
#include <halocline/comm/runtime.hpp>

#include "backend/detail/kokkos.hpp"
#include "handle.hpp"
#include "runtime/detail/communicator_state.hpp"

namespace halocline {

Communicator from_mpi(MPI_Comm comm) {
  namespace mpi = detail::mpi;
  if (!mpi::running()) throw Error("from_mpi must be called between MPI_Init and MPI_Finalize");
  if (!detail::kokkos::running()) throw Error("from_mpi must be called after Kokkos::initialize");
  if (comm == MPI_COMM_NULL) throw InputError("from_mpi was given MPI_COMM_NULL");
  const int threads = detail::kokkos::threads();
  detail::check_thread_support(threads, launched_rank() == 0);
  int inter = 0;
  mpi::check(MPI_Comm_test_inter(comm, &inter), "MPI_Comm_test_inter");
  if (inter != 0) throw InputError("from_mpi was given an intercommunicator; merge it first");
  const std::vector<std::int32_t> ranks = mpi::ranks_in(MPI_COMM_WORLD, comm);
  const std::uint64_t instance = std::accumulate(ranks.begin(), ranks.end(), std::uint64_t{1}, mpi::child_instance);
  mpi::Comm copy(mpi::make_handle("MPI_Comm_dup", instance, [&](MPI_Comm* made) { return MPI_Comm_dup(comm, made); }));
  return detail::survey(std::move(copy), threads);
}

}  // namespace halocline
