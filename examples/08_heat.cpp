// Heat diffusion on a field of your own. A wave keeps its shape, and fades by a known factor in each step.
#include <cmath>
#include <cstdio>

#include <halocline/comm/runtime.hpp>
#include <halocline/solvers/heat/solver.hpp>

int main(int argc, char** argv) {
  const halocline::Runtime runtime(argc, argv);
  const halocline::Grid<2> grid(runtime.world(), {256, 192}, {.halo_width = 0, .periodic = true});
  const auto u = grid.make_field<double>("u");
  const auto wave = [first = grid.block().lo[0]](long i) {
    return std::sin(2 * M_PI * static_cast<double>(first + i) / 256);
  };
  Kokkos::parallel_for("start", grid.owned(), [=](long i, long j) { u(i, j) = wave(i); });

  halocline::heat::diffuse(Kokkos::DefaultHostExecutionSpace(), grid, u, /*steps=*/1000, /*rate=*/0.2);

  const double left = std::pow(1 - 0.2 * (2 - 2 * std::cos(2 * M_PI / 256)), 1000);
  double error = 0;
  Kokkos::parallel_reduce(
      "check", grid.owned(), [=](long i, long j, double& sum) { sum += std::abs(u(i, j) - left * wave(i)); }, error);
  error = runtime.world().all_reduce(error, halocline::Reduction::sum) / (256 * 192);
  if (runtime.world().rank() == 0) std::printf("%.4f of the wave is left, with a mean error of %.1e\n", left, error);
  return error < 1e-12 ? 0 : 1;
}
