// Diffusion round a cylinder, as in diffuse.cpp.
//
//     mpicc diffuse.c $(pkg-config --cflags --libs halocline) -o diffuse && mpirun -np 2 ./diffuse u.h5

#include <halocline.h>
#include <stdio.h>
#include <stdlib.h>

enum { nx = 60, ny = 45, steps = 40 };

// For the cells from (x0, y0) on, with one layer of ghosts.
static void* start(long x0, long y0, long mx, long my) {
  double(*u)[my + 2] = calloc(mx + 2, sizeof *u);
  for (long i = 1; i <= mx; ++i) {
    for (long j = 1; j <= my; ++j) u[i][j] = (double)((7 * (x0 + i) + 13 * (y0 + j)) % 101) / 101;
  }
  return u;
}

// Leaves the result in *now.
static void take_step(long mx, long my, void** now, void** spare) {
  double(*u)[my + 2] = *now;
  double(*next)[my + 2] = *spare;
  for (long i = 1; i <= mx; ++i) {
    for (long j = 1; j <= my; ++j)
      next[i][j] = ((u[i - 1][j] + u[i + 1][j]) + (u[i][j - 1] + u[i][j + 1]) + u[i][j]) / 5;
  }
  *now = next;
  *spare = u;
}

static long count_wrong(const halocline_box* block, long mx, long my, double (*u)[my + 2]) {
  void* now = start(0, 0, nx, ny);
  void* spare = start(0, 0, nx, ny);
  double(*whole)[ny + 2] = now;
  for (int step = 0; step < steps; ++step, whole = now) {
    for (long j = 1; j <= ny; ++j) whole[0][j] = whole[nx][j], whole[nx + 1][j] = whole[1][j];
    take_step(nx, ny, &now, &spare);
  }
  long wrong = 0;
  for (long i = 1; i <= mx; ++i) {
    for (long j = 1; j <= my; ++j) wrong += u[i][j] != whole[block->lo[0] + i][block->lo[1] + j];
  }
  free(now);
  free(spare);
  return wrong;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);

  halocline_grid_options options = halocline_grid_defaults();
  options.periodic[0] = true;
  halocline_grid* grid;
  halocline_check(halocline_grid_create(MPI_COMM_WORLD, 2, (int64_t[]){nx, ny}, &options, &grid));
  halocline_grid_info info;
  halocline_check(halocline_grid_get_info(grid, &info));
  const long mx = info.block.hi[0] - info.block.lo[0], my = info.block.hi[1] - info.block.lo[1];

  halocline_array u =
      halocline_grid_field(grid, start(info.block.lo[0], info.block.lo[1], mx, my), HALOCLINE_DOUBLE, 1);
  void* spare = calloc((mx + 2) * (my + 2), sizeof(double));
  halocline_halo* halo;
  halocline_check(halocline_halo_create(grid, 1, &u, NULL, &halo));
  for (int step = 0; step < steps; ++step) {
    halocline_check(halocline_exchange(halo, 1, &u));
    take_step(mx, my, &u.data, &spare);
  }

  halocline_array own;
  double total;
  halocline_check(halocline_grid_own_points(grid, &u, &own));
  halocline_check(halocline_sum(MPI_COMM_WORLD, &own, &total));
  if (argc > 1) halocline_check(halocline_write_fields(grid, argv[1], 1, (const char*[]){"u"}, &u, NULL));

  int rank;
  long wrong = count_wrong(&info.block, mx, my, u.data);
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) printf("total %.16E, %ld cells wrong\n", total, wrong);

  halocline_halo_free(&halo);
  halocline_grid_free(&grid);
  free(u.data);
  free(spare);
  MPI_Finalize();
  return wrong == 0 ? 0 : 1;
}
