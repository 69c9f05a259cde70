// MPICH 4.0 over UCX often hangs in MPI_Finalize on TCP. Each rank closes its endpoints, which waits for an answer from
// every peer that it has written to, and then blocks in the launcher's barrier, where it answers nobody. Here a barrier
// shows that every message has arrived, and the endpoints stay open until UCX destroys them with their worker.

#include <mpi.h>

extern "C" int MPI_Finalize() {
  PMPI_Barrier(MPI_COMM_WORLD);
  return PMPI_Finalize();
}

// MPICH calls this from MPI_Finalize alone. A null request means that nothing is left to wait for.
extern "C" void* ucp_disconnect_nb(void* /*endpoint*/) { return nullptr; }
