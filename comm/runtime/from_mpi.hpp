#pragma once

// For programs that use MPI themselves. No other header includes mpi.h, and a build without MPI lacks this one.

#include <mpi.h>

#include <halocline/comm/communicator.hpp>

namespace halocline {

/// The ranks of `comm`, in its order and in a message space of their own; `comm` may then be freed. Collective.
///
/// It needs no Runtime, but MPI and Kokkos must have started. Destroy what you make from it before MPI_Finalize.
Communicator from_mpi(MPI_Comm comm);

namespace guest {
/// As `of_fortran` in guest.hpp.
Communicator of_mpi(MPI_Comm comm);
/// As MPI_Comm_f2c, but it throws unless MPI is running.
MPI_Comm from_fortran(int handle);
}  // namespace guest

}  // namespace halocline
