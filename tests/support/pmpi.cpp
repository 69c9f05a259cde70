#include "support/pmpi.hpp"

#include <mpi.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int MPI_Isend(const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                         MPI_Request* request) {
  int size = 0;
  PMPI_Type_size(type, &size);
  halocline::test::seen_by_pmpi += {1, static_cast<std::uint64_t>(count) * size};
  return PMPI_Isend(data, count, type, peer, tag, comm, request);
}
