// Sound in a periodic cube, by the leapfrog scheme. Three fields of different types share one message: the pressure,
// the velocity with its three components, and a material number in single bytes.

#include <cmath>
#include <cstdint>
#include <cstdio>

#include <halocline/comm/halo.hpp>
#include <halocline/comm/reproducible_sum.hpp>
#include <halocline/comm/runtime.hpp>

using halocline::Index;

constexpr Index n = 32;
constexpr double dt = 0.25;  // the cells' size and the pressure's stiffness are 1

int main(int argc, char** argv) {
  const halocline::Runtime runtime(argc, argv);
  const halocline::Communicator& world = runtime.world();
  const halocline::Grid<3> grid(world, {n, n, n}, {.periodic = true});
  const auto pressure = grid.make_field<double>("pressure");
  const auto velocity = grid.make_field<double>("velocity", 3);  // on each cell's three upper faces
  const auto material = grid.make_field<std::uint8_t>("material");
  halocline::Halo halo(grid, pressure, velocity, material);

  // A pulse, beside a slab that is four times as dense.
  const halocline::Point origin = grid.padded_block().lo;
  Kokkos::parallel_for("start", grid.owned(), [=](Index i, Index j, Index k) {
    const auto from_centre = [](Index index) { return static_cast<double>(index) - n / 2.0; };
    const double radius =
        std::hypot(from_centre(origin[0] + i), from_centre(origin[1] + j), from_centre(origin[2] + k));
    pressure(i, j, k) = std::exp(-radius * radius / 8);
    material(i, j, k) = origin[0] + i < n / 4 ? 4 : 1;
  });

  // The density on a cell's upper face along an axis, and the velocity there after the next kick.
  const auto density = [=](Index i, Index j, Index k, int axis) {
    return (material(i, j, k) + material(i + (axis == 0), j + (axis == 1), k + (axis == 2))) / 2.0;
  };
  const auto kicked = [=](Index i, Index j, Index k, int axis) {
    const double rise = pressure(i + (axis == 0), j + (axis == 1), k + (axis == 2)) - pressure(i, j, k);
    return velocity(i, j, k, axis) - dt * rise / density(i, j, k, axis);
  };
  // The scheme conserves this exactly, provided that every ghost is right.
  const auto energy = [&] {
    halo.exchange(pressure, velocity, material);
    return reproducible_sum(world, "energy", grid.owned(), [=](Index i, Index j, Index k) {
      double twice = pressure(i, j, k) * pressure(i, j, k);
      for (int axis = 0; axis < 3; ++axis)
        twice += density(i, j, k, axis) * velocity(i, j, k, axis) * kicked(i, j, k, axis);
      return twice / 2;
    });
  };

  const double before = energy();
  const auto next_pressure = grid.make_field<double>("next pressure");
  for (int step = 0; step < 80; ++step) {
    // One exchange a step is enough, since each rank can kick the velocities on its lower faces itself.
    halo.exchange(pressure, velocity, material);
    Kokkos::parallel_for("pressure", grid.owned(), [=](Index i, Index j, Index k) {
      const double outflow = kicked(i, j, k, 0) - kicked(i - 1, j, k, 0) + kicked(i, j, k, 1) - kicked(i, j - 1, k, 1) +
                             kicked(i, j, k, 2) - kicked(i, j, k - 1, 2);
      next_pressure(i, j, k) = pressure(i, j, k) - dt * outflow;
    });
    Kokkos::parallel_for("velocity", grid.owned(), [=](Index i, Index j, Index k) {
      for (int axis = 0; axis < 3; ++axis) velocity(i, j, k, axis) = kicked(i, j, k, axis);
    });
    Kokkos::deep_copy(pressure, next_pressure);
  }
  const double after = energy();

  if (world.rank() == 0) std::printf("energy %.12f at the start, %.12f at the end\n", before, after);
  return std::abs(after - before) < 1e-12 * before ? 0 : 1;
}
