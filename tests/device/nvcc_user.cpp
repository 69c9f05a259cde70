// A user's program that includes every installed header, and has each template make its kernels. It is only compiled.

#include "headers.hpp"

using halocline::Index;

// nvcc has no generic lambdas for a device.
struct Damped {
  template <class Field, class Cell>
  KOKKOS_FUNCTION auto operator()(Field u, Field before, Cell cell) const {
    return select(cell.index[0] < 2, 0, 2 * u(0, 0, 0) - before(0, 0, 0) + halocline::sqrt(halocline::abs(u(1, 0, 0))));
  }
};

int main(int argc, char** argv) {
  const halocline::Runtime runtime(argc, argv);
  const halocline::Communicator& world = runtime.world();
  const Kokkos::DefaultExecutionSpace space;

  const halocline::Grid<3, Kokkos::LayoutLeft> grid(world, {8, 8, 8});
  const auto u = grid.make_field<double>("u", space);
  const std::vector waves{grid.nodes().make_field<Kokkos::complex<float>>("v", 3, space)};
  const auto on_host = grid.make_field<int>("w");
  const halocline::Boundary inflow(KOKKOS_LAMBDA(const halocline::Ghost<double>& ghost) { return 2 - ghost.mirrored; });
  halocline::Halo halo(grid, u, waves);
  halo.start(space, with_boundary(u, inflow), with_boundary(waves, halocline::Condition::mirror(-1))).finish();
  halo.accumulate(space, halocline::Reduction::sum, u, waves);
  halocline::Halo(grid, on_host).exchange(with_boundary(on_host, halocline::Condition::zero_gradient()));
  halocline::Halo(grid, on_host).accumulate(halocline::Reduction::max, on_host);

  write_fields(grid, "u.h5", {u, {"w", on_host}}, read_fields(grid, "v.h5", {waves[0]}));

  const halocline::IndexMap map(world, std::vector{world.rank()}, std::vector{0});
  const auto x = map.make_field<float>("x", space);
  halocline::Halo(map, x).start_accumulate(halocline::Reduction::min, x).finish();

  const halocline::heat::Problem problem{{.extents = {8, 8, 8}}};
  halocline::heat::PortableSolver<3, Kokkos::DefaultExecutionSpace>(space, world, problem, grid.decomposition(), {})
      .take_steps(1);
  halocline::wave::make_portable_solver(space, world, {{.extents = {8, 8, 8}}}, grid.decomposition(), {});
  halocline::Stencil(space, grid, Damped{})
      .advance(2, halocline::with_previous(with_boundary(u, inflow), grid.make_field<double>("v", space)));
  const auto multiplier = halocline::products::on_device(space);

  return reproducible_sum(world, "x", map.owned(space), KOKKOS_LAMBDA(Index i) { return x(i); }) == 0 ? 0 : 1;
}
