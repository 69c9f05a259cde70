#include <halocline.h>

static halocline_halo* halo;
static halocline_array field;

// All three languages call this one.
__attribute__((noinline)) void rewrite(double* face, long cells, long stride, long step) {
  for (long i = 0; i < cells; ++i) face[i * stride] = (double)step;
}

void plan_in_c(long rows, long columns, int axis, double* u) {
  halocline_grid_options options = halocline_grid_defaults();
  options.blocks[axis] = 2;
  halocline_grid* grid = NULL;
  halocline_check(halocline_grid_create(MPI_COMM_WORLD, 2, (int64_t[]){rows, columns}, &options, &grid));
  field = halocline_grid_field(grid, u, HALOCLINE_DOUBLE, 1);
  halocline_check(halocline_halo_create(grid, 1, &field, NULL, &halo));
  halocline_grid_free(&grid);
}

void steps_in_c(long steps, double* face, long cells, long stride) {
  for (long step = 0; step < steps; ++step) {
    rewrite(face, cells, stride, step);
    if (halocline_exchange(halo, 1, &field) != HALOCLINE_OK) halocline_check(HALOCLINE_FAILED);
  }
}

void free_in_c(void) { halocline_halo_free(&halo); }
