// The mean time of an MPI call in a plain program, to be run with and without `halocline record`. Each call follows a
// pause, as in a program that computes, so the recorder has to ask the kernel for the processor time at every one.

#include <cstdio>

#include <mpi.h>

int main(int argc, char** argv) {
  constexpr int rounds = 1000;
  constexpr double pause_seconds = 60e-6;
  MPI_Init(&argc, &argv);
  double seconds = 0;
  const auto time = [&](auto call) {
    for (const double start = MPI_Wtime(); MPI_Wtime() - start < pause_seconds;) {
    }
    seconds -= MPI_Wtime();
    call();
    seconds += MPI_Wtime();
  };
  double sent = 1;
  double received = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  for (int round = 0; round < rounds; ++round) {
    time([&] { MPI_Irecv(&received, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &request); });
    time([&] { MPI_Send(&sent, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF); });
    time([&] { MPI_Wait(&request, MPI_STATUS_IGNORE); });
  }
  std::printf("{\"seconds\": %g}\n", seconds / (3 * rounds));
  MPI_Finalize();
}
