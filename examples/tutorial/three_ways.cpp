// three-ways N STEPS: diffusion on a periodic square of N x N cells, by hand, with Halo and with Stencil.
// It times each way, and exits with 1 unless all give the same numbers. See docs/tutorial-stencil.md.

#include <cstdio>
#include <cstdlib>
#include <utility>

#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <halocline/comm/from_mpi.hpp>
#include <halocline/comm/halo.hpp>
#include <halocline/solvers/stencil.hpp>

using Field = Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace>;
using Rows = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;

/// This rank's part of the square: some whole rows. A field has one more cell on each side, its ghosts.
struct Strip {
  int n, first, rows;
  int above, below;  // ranks
};

Field initial_field(const Strip& strip) {
  Field u("u", strip.rows + 2, strip.n + 2);
  Kokkos::parallel_for("start", Rows(1, strip.rows + 1), [=](int i) {
    for (int j = 1; j <= strip.n; ++j) u(i, j) = ((strip.first + i) * 7 + j * 13) % 101;
  });
  return u;
}

void sweep(const Strip& strip, const Field& u, const Field& next) {
  Kokkos::parallel_for("sweep", Rows(1, strip.rows + 1), [=, n = strip.n](int i) {
    for (int j = 1; j <= n; ++j) next(i, j) = 0.2 * (u(i, j) + u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1));
  });
}

/// The seconds that all ranks need for `work`.
double timed(const auto& work) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  work();
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Wtime() - start;
}

double by_hand(const Strip& strip, Field& u, int steps) {
  Field next = initial_field(strip);
  const auto shift = [&](int from_row, int to_rank, int to_row, int from_rank) {
    MPI_Sendrecv(&u(from_row, 1), strip.n, MPI_DOUBLE, to_rank, 0, &u(to_row, 1), strip.n, MPI_DOUBLE, from_rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  };
  return timed([&] {
    for (int step = 0; step < steps; ++step) {
      shift(1, strip.above, strip.rows + 1, strip.below);
      shift(strip.rows, strip.below, 0, strip.above);
      for (int i = 1; i <= strip.rows; ++i) {
        u(i, 0) = u(i, strip.n);
        u(i, strip.n + 1) = u(i, 1);
      }
      sweep(strip, u, next);
      std::swap(u, next);
    }
  });
}

halocline::Grid<2> grid_of(const Strip& strip) {
  return halocline::Grid<2>::from_own_block(halocline::from_mpi(MPI_COMM_WORLD), {strip.first, 0},
                                            {strip.first + strip.rows, strip.n}, {.halo_width = 1, .periodic = true});
}

double with_halo(const Strip& strip, Field& u, int steps) {
  Field next = initial_field(strip);
  const auto grid = grid_of(strip);
  halocline::Halo halo(grid, u);
  return timed([&] {
    for (int step = 0; step < steps; ++step) {
      halo.exchange(u);
      sweep(strip, u, next);
      std::swap(u, next);
    }
  });
}

double with_stencil(const Strip& strip, Field& u, int steps) {
  const auto grid = grid_of(strip);
  halocline::Stencil diffuse(grid, [](auto c) { return 0.2 * (c(0, 0) + c(-1, 0) + c(1, 0) + c(0, -1) + c(0, 1)); });
  diffuse.prepare(steps, u);
  return timed([&] { diffuse.advance(steps, u); });
}

int cells_that_differ(const Strip& strip, const Field& u, const Field& v) {
  int count = 0;
  for (int i = 1; i <= strip.rows; ++i) {
    for (int j = 1; j <= strip.n; ++j) count += u(i, j) == v(i, j) ? 0 : 1;
  }
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return count;
}

bool compare(int n, int steps) {
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (n < ranks || steps < 1) {
    if (rank == 0) std::puts("usage: three-ways N STEPS, with at least a row for each rank");
    return false;
  }
  const int first = n * rank / ranks;
  const Strip strip{n, first, n * (rank + 1) / ranks - first, (rank + ranks - 1) % ranks, (rank + 1) % ranks};

  Field expected = initial_field(strip);
  const double plain = by_hand(strip, expected, steps);
  if (rank == 0) std::printf("by hand  %7.3f s\n", plain);
  bool same = true;
  for (const auto& [name, way] : {std::pair{"Halo", &with_halo}, std::pair{"Stencil", &with_stencil}}) {
    Field u = initial_field(strip);
    const double seconds = way(strip, u, steps);
    const int differ = cells_that_differ(strip, u, expected);
    if (rank == 0) std::printf("%-8s %7.3f s  %.1fx  %d cells differ\n", name, seconds, plain / seconds, differ);
    same = same && differ == 0;
  }
  return same;
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  Kokkos::initialize(argc, argv);
  const bool same = argc == 3 ? compare(std::atoi(argv[1]), std::atoi(argv[2])) : compare(0, 0);
  Kokkos::finalize();
  MPI_Finalize();
  return same ? 0 : 1;
}
