// Diffusion round a cylinder, whose ends are held at 0. The other files of this folder do the same in their languages,
// with the same bits. Each checks its block against a plain loop over the whole grid, and writes any file that you
// name.

#include <cstdio>

#include <halocline/comm/field_file.hpp>
#include <halocline/comm/halo.hpp>
#include <halocline/comm/reproducible_sum.hpp>
#include <halocline/comm/runtime.hpp>

using halocline::Index;
using Field = Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace>;

constexpr Index nx = 60, ny = 45;
constexpr int steps = 40;

/// For the cells from (x0, y0) on, with one layer of ghosts.
Field start(Index x0, Index y0, Index mx, Index my) {
  const Field u("u", mx + 2, my + 2);
  for (Index i = 1; i <= mx; ++i) {
    for (Index j = 1; j <= my; ++j) u(i, j) = static_cast<double>((7 * (x0 + i) + 13 * (y0 + j)) % 101) / 101;
  }
  return u;
}

void take_step(const Field& u, const Field& next) {
  for (Index i = 1; i < u.extent_int(0) - 1; ++i) {
    for (Index j = 1; j < u.extent_int(1) - 1; ++j)
      next(i, j) = ((u(i - 1, j) + u(i + 1, j)) + (u(i, j - 1) + u(i, j + 1)) + u(i, j)) / 5;
  }
}

int main(int argc, char** argv) {
  const halocline::Runtime runtime(argc, argv);
  const halocline::Grid<2> grid(runtime.world(), {nx, ny}, {.periodic = {true, false}});
  const halocline::Box block = grid.block();
  Field u = start(block.lo[0], block.lo[1], block.extent(0), block.extent(1));
  Field next = grid.make_field<double>("next");
  halocline::Halo halo(grid, u);
  for (int step = 0; step < steps; ++step, std::swap(u, next)) {
    halo.exchange(u);
    take_step(u, next);
  }
  const double total =
      reproducible_sum(runtime.world(), "total", grid.owned(), [=](Index i, Index j) { return u(i, j); });
  if (argc > 1) write_fields(grid, argv[1], {{"u", u}});

  Field whole = start(0, 0, nx, ny), spare("spare", nx + 2, ny + 2);
  for (int step = 0; step < steps; ++step, std::swap(whole, spare)) {
    for (Index j = 1; j <= ny; ++j) whole(0, j) = whole(nx, j), whole(nx + 1, j) = whole(1, j);
    take_step(whole, spare);
  }
  Index wrong = 0;
  for (Index i = 1; i <= block.extent(0); ++i) {
    for (Index j = 1; j <= block.extent(1); ++j) wrong += u(i, j) != whole(block.lo[0] + i, block.lo[1] + j) ? 1 : 0;
  }
  wrong = runtime.world().all_reduce(wrong, halocline::Reduction::sum);
  if (runtime.world().rank() == 0) std::printf("total %.16E, %ld cells wrong\n", total, wrong);
  return wrong == 0 ? 0 : 1;
}
