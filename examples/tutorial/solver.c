// solver N STEPS: an ordinary MPI program that knows nothing of Halocline, for the tutorials to record and to scale.
// It diffuses a periodic square of N x N cells, with a block for each rank and a global sum in each step.

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int part_of(int n, int parts, int part) { return n * (part + 1) / parts - n * part / parts; }

/// Sends the first and last of `count` lines, which lie `step` apart, and receives the ghosts beside them.
static void exchange(MPI_Comm grid, int axis, double* first, long step, int count, MPI_Datatype line) {
  int lower = 0, upper = 0;
  MPI_Cart_shift(grid, axis, 1, &lower, &upper);
  double* last = first + (count - 1) * step;
  MPI_Sendrecv(first, 1, line, lower, 0, last + step, 1, line, upper, 0, grid, MPI_STATUS_IGNORE);
  MPI_Sendrecv(last, 1, line, upper, 0, first - step, 1, line, lower, 0, grid, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int ranks = 0, rank = 0, blocks[2] = {0, 0}, periodic[2] = {1, 1}, at[2];
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Dims_create(ranks, 2, blocks);
  const int n = argc == 3 ? atoi(argv[1]) : 0, steps = argc == 3 ? atoi(argv[2]) : 0;
  if (n < blocks[0] || steps < 1) {
    if (rank == 0) fputs("usage: solver N STEPS\n", stderr);
    MPI_Finalize();
    return 2;
  }
  MPI_Comm grid = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, blocks, periodic, 0, &grid);
  MPI_Cart_coords(grid, rank, 2, at);

  const int rows = part_of(n, blocks[0], at[0]), columns = part_of(n, blocks[1], at[1]);
  const long width = columns + 2, cells = (rows + 2) * width;
  double* fields = calloc(2 * (size_t)cells, sizeof(double));
  if (!fields) return MPI_Abort(grid, 1);
  MPI_Datatype row = MPI_DATATYPE_NULL, column = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(columns, MPI_DOUBLE, &row);
  MPI_Type_vector(rows, 1, (int)width, MPI_DOUBLE, &column);
  MPI_Type_commit(&row);
  MPI_Type_commit(&column);
  for (long cell = 0; cell < 2 * cells; ++cell) fields[cell] = 1;
  if (rank == 0) fields[width + 1] = 2;

  double heat = 0;
  const double start = MPI_Wtime();
  for (int step = 0; step < steps; ++step) {
    double* u = fields + step % 2 * cells;
    double* next = fields + (step + 1) % 2 * cells;
    exchange(grid, 0, u + width + 1, width, rows, row);
    exchange(grid, 1, u + width + 1, 1, columns, column);
    heat = 0;
    for (long i = 1; i <= rows; ++i) {
      for (long cell = i * width + 1; cell <= i * width + columns; ++cell) {
        next[cell] = 0.2 * (u[cell] + u[cell - 1] + u[cell + 1] + u[cell - width] + u[cell + width]);
        heat += next[cell];
      }
    }
    MPI_Allreduce(MPI_IN_PLACE, &heat, 1, MPI_DOUBLE, MPI_SUM, grid);
  }
  if (rank == 0) printf("total heat %.1f\nloop time %.6f s\n", heat, MPI_Wtime() - start);

  free(fields);
  MPI_Finalize();
  return 0;
}
