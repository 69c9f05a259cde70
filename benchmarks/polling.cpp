// Two ranks that do nothing but work, and poll for a message after every 80 multiply-adds. To be run with and without
// `halocline record`.

#include <cstdio>

#include <mpi.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int message = 0;
  int found = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&message, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
  double value = rank;
  const double start = MPI_Wtime();
  for (int step = 0; step < 3'000'000; ++step) {
    for (int i = 0; i < 80; ++i) value = value * 0.999 + 1;
    MPI_Test(&request, &found, MPI_STATUS_IGNORE);
  }
  const double seconds = MPI_Wtime() - start;
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Send(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (rank == 0) std::printf("{\"seconds\": %g, \"value\": %g}\n", seconds, value);
  MPI_Finalize();
}
