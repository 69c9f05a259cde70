// count-ranks LIBRARY: joins a job through that MPI library, and prints how many ranks the job has.
// It is how a launcher is tried for a program that has another MPI than ours, so it must link none itself.

#include <cstdio>

#include <dlfcn.h>

namespace {

template <class... Arguments>
bool call(void* mpi, const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(mpi, name));
  return function != nullptr && function(arguments...) == 0;
}

/// A communicator is an address in Open MPI and its descendants, and a number in MPICH and its own.
bool count_world(void* mpi, int& ranks) {
  constexpr int mpich_world = 0x44000000;
  void* const open_mpi_world = dlsym(mpi, "ompi_mpi_comm_world");
  return open_mpi_world != nullptr ? call(mpi, "MPI_Comm_size", open_mpi_world, &ranks)
                                   : call(mpi, "MPI_Comm_size", mpich_world, &ranks);
}

}  // namespace

int main(int argc, char** argv) {
  void* const mpi = argc == 2 ? dlopen(argv[1], RTLD_LAZY | RTLD_GLOBAL) : nullptr;
  int ranks = 0;
  if (mpi == nullptr || !call(mpi, "MPI_Init", &argc, &argv) || !count_world(mpi, ranks)) {
    std::fprintf(stderr, "count-ranks: cannot start the MPI in '%s'\n", argv[argc - 1]);
    return 1;
  }
  std::printf("a job of %d ranks\n", ranks);
  return call(mpi, "MPI_Finalize") ? 0 : 1;
}
