// A stencil of your own: a plate with a hot edge, half of which warms more slowly, relaxed until it stops changing.
// With an argument, it also writes a description for `halocline predict app` to that file.
#include <cmath>
#include <cstdio>
#include <fstream>

#include <halocline/comm/runtime.hpp>
#include <halocline/solvers/stencil.hpp>

using halocline::Condition, halocline::Index, halocline::Reduction;

int main(int argc, char** argv) {
  const halocline::Runtime runtime(argc, argv);
  const halocline::Grid<2> grid(runtime.world(), {32, 200});
  const auto u = grid.make_field<double>("u");
  const auto k = grid.make_field<double>("k");
  const Index first_row = grid.padded_block().lo[0];
  Kokkos::parallel_for("material", grid.owned(), [=](Index i, Index j) { k(i, j) = first_row + i < 16 ? 0.2 : 0.05; });

  halocline::Boundary walls(Condition::zero_gradient());
  walls.set(0, halocline::Side::lower, Condition::value(1)).set(0, halocline::Side::upper, Condition::value(0));
  const auto plate = with_boundary(u, walls);

  const auto change = [](auto t, auto c) { return c(0, 0) * (t(-1, 0) + t(1, 0) + t(0, -1) + t(0, 1) - 4 * t(0, 0)); };
  halocline::Stencil relax(grid, [=](auto t, auto c) { return t(0, 0) + change(t, c); });
  relax.add_receivers({{10, 100}});
  do {
    relax.advance(2000, plate, k);
  } while (relax.reduce(Reduction::max, [=](auto t, auto c) { return abs(change(t, c)); }, plate, k) > 1e-12);

  const auto samples = relax.take_samples();
  const std::string description = relax.app_description();
  const double last = samples(samples.extent(0) - 1, 0);
  if (runtime.world().rank() == 0) {
    std::printf("after %ld steps, row 10 is at %.6f\n", relax.step(), last);
    if (argc > 1) std::ofstream(argv[1]) << description;
  }
  return std::abs(last - (1 - 11.0 / 33)) < 1e-7 ? 0 : 1;  // the temperature falls in a straight line
}
