// Diffusion on a periodic square, computing the interior while the halo is in flight.

#include <cmath>
#include <cstdio>
#include <numbers>

#include <halocline/comm/halo.hpp>
#include <halocline/comm/reproducible_sum.hpp>
#include <halocline/comm/runtime.hpp>

int main(int argc, char** argv) {
  using halocline::Index;
  constexpr Index n = 256;
  constexpr int steps = 100;
  constexpr double k = 2 * std::numbers::pi / n;

  const halocline::Runtime runtime(argc, argv);
  const halocline::Grid<2> grid(runtime.world(), {n, n}, {.halo_width = 1, .periodic = true});
  auto u = grid.make_field<double>("u");  // a Kokkos View, with ghosts
  auto next = grid.make_field<double>("next");
  halocline::Halo halo(grid, u);

  const halocline::Point origin = grid.padded_block().lo;  // the global index of u(0, 0)
  Kokkos::parallel_for("wave", grid.owned(),
                       [=](Index i, Index j) { u(i, j) = std::sin(k * double(origin[0] + i + origin[1] + j)); });

  for (int step = 0; step < steps; ++step) {
    const auto update = [=](Index i, Index j) {
      next(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)) / 4;
    };
    auto exchange = halo.start(u);  // through a shared window on the node, by messages beyond it
    Kokkos::parallel_for("interior", grid.interior(), update);
    exchange.finish();
    for (const auto& part : grid.boundary()) Kokkos::parallel_for("boundary", part, update);
    std::swap(u, next);
  }

  const double norm =
      reproducible_sum(runtime.world(), "norm", grid.owned(), [=](Index i, Index j) { return u(i, j) * u(i, j); });
  const double exact = n * n * std::pow(std::cos(k), 2 * steps) / 2;  // each step scales the wave by cos k
  if (runtime.world().rank() == 0) std::printf("sum of squares %.10f, exact %.10f\n", norm, exact);
  return std::abs(norm - exact) < 1e-7 ? 0 : 1;
}
