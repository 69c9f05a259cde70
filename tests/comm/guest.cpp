// The runtime guard inside a program that has started MPI, Kokkos, both or neither, as its argument says.

#include <cstdio>
#include <string_view>

#include <mpi.h>

#include <halocline/comm/halo.hpp>
#include <halocline/comm/runtime.hpp>

namespace {

bool exchanges(int argc, char** argv) {
  const halocline::Runtime runtime(argc, argv);
  const halocline::Grid<1> grid(runtime.world(), {2}, {.periodic = true});
  const auto u = grid.make_field<int>("u");
  halocline::Halo halo(grid, u);
  u(1) = 10 + runtime.world().rank();
  halo.exchange(u);
  return runtime.world().size() == 2 && u(0) == 11 - runtime.world().rank() && u(2) == u(0);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view host = argv[1];
  const bool own_mpi = host.starts_with("mpi");
  const bool own_kokkos = host.ends_with("kokkos");
  if (own_mpi) MPI_Init(&argc, &argv);
  if (own_kokkos) Kokkos::initialize(argc, argv);

  bool passed = exchanges(argc, argv);
  if (own_mpi && own_kokkos) passed = exchanges(argc, argv) && passed;  // a second guard, after the first

  int finalized = 0;
  MPI_Finalized(&finalized);
  passed = passed && (finalized == 0) == own_mpi && Kokkos::is_initialized() == own_kokkos;
  if (own_kokkos) Kokkos::finalize();
  if (own_mpi) MPI_Finalize();
  std::puts(passed ? "passed" : "FAILED");
  return passed ? 0 : 1;
}
