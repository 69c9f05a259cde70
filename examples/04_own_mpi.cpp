// A program with its own MPI_Init, communicator, decomposition and Views. Three statements replace its exchange code.

#include <array>
#include <cstdio>

#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <halocline/comm/from_mpi.hpp>
#include <halocline/comm/halo.hpp>

constexpr int n = 60;
constexpr int steps = 25;

/// Upwind advection of two species, by one cell a step along x and then along y. Returns the cells that are wrong.
int advect(MPI_Comm cart) {
  std::array<int, 2> dims{}, periods{}, at{};
  MPI_Cart_get(cart, 2, dims.data(), periods.data(), at.data());
  const int x0 = n * at[0] / dims[0], nx = n * (at[0] + 1) / dims[0] - x0;
  const int y0 = n * at[1] / dims[1], ny = n * (at[1] + 1) / dims[1] - y0;

  // Fortran's order, with one ghost on the upwind side only.
  using Field = Kokkos::View<float***, Kokkos::LayoutLeft, Kokkos::HostSpace>;
  Field q("q", nx + 1, ny + 1, 2);
  Field next("next", nx + 1, ny + 1, 2);
  const Kokkos::MDRangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::Rank<3>> cells({1, 1, 0}, {nx + 1, ny + 1, 2});
  const auto exact = [=](int i, int j, int species, int moved) {
    return static_cast<float>(((x0 + i + n - moved) % n * n + (y0 + j + n - moved) % n) * 2 + species);
  };
  Kokkos::parallel_for("start", cells, [=](int i, int j, int s) { q(i, j, s) = exact(i, j, s, 0); });

  const auto grid = halocline::Grid<2>::from_own_block(halocline::from_mpi(cart), {x0, y0}, {x0 + nx, y0 + ny},
                                                       {.corners = true, .periodic = true, .upper_width = 0});
  halocline::Halo halo(grid, q);

  for (int step = 0; step < steps; ++step) {
    halo.exchange(q);
    Kokkos::parallel_for("advect", cells, [=](int i, int j, int s) { next(i, j, s) = q(i - 1, j - 1, s); });
    std::swap(q, next);
  }

  int wrong = 0;
  Kokkos::parallel_reduce(
      "check", cells, [=](int i, int j, int s, int& sum) { sum += q(i, j, s) != exact(i, j, s, steps); }, wrong);
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, cart);
  return wrong;
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  Kokkos::initialize(argc, argv);

  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::array dims{0, 0}, periods{1, 1};
  MPI_Dims_create(ranks, 2, dims.data());
  MPI_Comm cart = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, dims.data(), periods.data(), 1, &cart);

  const int wrong = advect(cart);  // the halo is gone before MPI ends
  if (rank == 0) std::printf("%d cells are wrong after %d steps\n", wrong, steps);

  MPI_Comm_free(&cart);
  Kokkos::finalize();
  MPI_Finalize();
  return wrong == 0 ? 0 : 1;
}
