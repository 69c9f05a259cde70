// MPICH 4.0 over UCX often hangs in MPI_Finalize on TCP, unless the ranks reach it together and idle.

#include <mpi.h>
#include <unistd.h>

extern "C" int MPI_Finalize() {
  PMPI_Barrier(MPI_COMM_WORLD);
  usleep(100'000);
  return PMPI_Finalize();
}
