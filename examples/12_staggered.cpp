// A blast in a box with reflecting walls, on a staggered grid as in CloverLeaf: density, energy and pressure in the
// cells, velocities on the nodes, and fluxes on the faces. One plan serves them all, and each stage exchanges only the
// fields and layers that the next one reads. It runs on a GPU if Kokkos has one.
//
// At the end, every rank repeats the whole job by plain loops, and compares the bits.

#include <cmath>
#include <cstdio>
#include <cstring>
#include <deque>
#include <vector>

#include <halocline/comm/halo.hpp>
#include <halocline/comm/reproducible_sum.hpp>
#include <halocline/comm/runtime.hpp>

using halocline::Index;

constexpr Index nx = 45;
constexpr Index ny = 32;
constexpr Index width = 2;
constexpr int steps = 400;
constexpr double dt = 0.125;  // the cells' size is 1

/// The scheme, point by point. Node (i, j) is the lowest corner of cell (i, j), and face (i, j) its lower face.
template <class Array>
struct Gas {
  Array density, energy, pressure;  // in the cells; the energy is per volume
  Array u, v, next_u, next_v;       // on the nodes
  Array mass_x, energy_x, mass_y, energy_y;

  KOKKOS_FUNCTION void start(Index i, Index j, Index x, Index y) const {
    const bool hot = x < nx / 3 && y < ny / 4;
    density(i, j) = hot ? 1.0 : 0.25;
    energy(i, j) = hot ? 2.5 : 0.25;
  }

  KOKKOS_FUNCTION double expansion(Index i, Index j) const {
    return (u(i + 1, j) + u(i + 1, j + 1) - u(i, j) - u(i, j + 1) + v(i, j + 1) + v(i + 1, j + 1) - v(i, j) -
            v(i + 1, j)) /
           2;
  }

  /// Of an ideal gas, with an artificial viscosity in shocks.
  KOKKOS_FUNCTION void set_pressure(Index i, Index j) const {
    const double rate = expansion(i, j);
    pressure(i, j) = 0.4 * energy(i, j) + (rate < 0 ? 2 * density(i, j) * rate * rate : 0);
  }

  KOKKOS_FUNCTION double carried(const Array& w, Index i, Index j) const {
    return u(i, j) * (u(i, j) > 0 ? w(i, j) - w(i - 1, j) : w(i + 1, j) - w(i, j)) +
           v(i, j) * (v(i, j) > 0 ? w(i, j) - w(i, j - 1) : w(i, j + 1) - w(i, j));
  }

  KOKKOS_FUNCTION void accelerate(Index i, Index j) const {
    const Array& p = pressure;
    const double mass = (density(i, j) + density(i - 1, j) + density(i, j - 1) + density(i - 1, j - 1)) / 4;
    next_u(i, j) =
        u(i, j) - dt * (carried(u, i, j) + ((p(i, j) - p(i - 1, j)) + (p(i, j - 1) - p(i - 1, j - 1))) / 2 / mass);
    next_v(i, j) =
        v(i, j) - dt * (carried(v, i, j) + ((p(i, j) - p(i, j - 1)) + (p(i - 1, j) - p(i - 1, j - 1))) / 2 / mass);
  }

  /// Through the face between cell (i, j) and the one that is (di, dj) before it, with a limited slope upwind.
  KOKKOS_FUNCTION static double flux(const Array& q, double speed, Index i, Index j, Index di, Index dj) {
    const Index back = speed > 0 ? 1 : 0;
    const double own = q(i - back * di, j - back * dj);
    const double below = own - q(i - (back + 1) * di, j - (back + 1) * dj);
    const double above = q(i - (back - 1) * di, j - (back - 1) * dj) - own;
    const double slope = below * above > 0 ? 2 * below * above / (below + above) : 0;
    return speed * (own + ((speed > 0 ? 1 : -1) - speed * dt) * slope / 2);
  }

  KOKKOS_FUNCTION void cross_x(Index i, Index j) const {
    mass_x(i, j) = flux(density, (u(i, j) + u(i, j + 1)) / 2, i, j, 1, 0);
    energy_x(i, j) = flux(energy, (u(i, j) + u(i, j + 1)) / 2, i, j, 1, 0);
  }

  KOKKOS_FUNCTION void cross_y(Index i, Index j) const {
    mass_y(i, j) = flux(density, (v(i, j) + v(i + 1, j)) / 2, i, j, 0, 1);
    energy_y(i, j) = flux(energy, (v(i, j) + v(i + 1, j)) / 2, i, j, 0, 1);
  }

  KOKKOS_FUNCTION void update(Index i, Index j) const {
    density(i, j) -= dt * (mass_x(i + 1, j) - mass_x(i, j) + mass_y(i, j + 1) - mass_y(i, j));
    energy(i, j) -= dt * (energy_x(i + 1, j) - energy_x(i, j) + energy_y(i, j + 1) - energy_y(i, j) +
                          pressure(i, j) * expansion(i, j));
  }
};

using Space = Kokkos::DefaultExecutionSpace;
using View = Kokkos::View<double**, Kokkos::LayoutRight, Space::memory_space>;

Gas<View> run(const halocline::Grid<2>& cells) {
  using halocline::Condition, halocline::Depth, halocline::with_boundary;
  const Space space;
  const auto nodes = cells.nodes();
  const auto x_faces = cells.faces(0);
  const auto y_faces = cells.faces(1);
  const auto make = [&](const halocline::Grid<2>& points) { return points.make_field<double>("gas", space); };
  Gas<View> gas{make(cells), make(cells),   make(cells),   make(nodes),   make(nodes),  make(nodes),
                make(nodes), make(x_faces), make(x_faces), make(y_faces), make(y_faces)};
  const std::vector fluxes{gas.mass_x, gas.energy_x, gas.mass_y, gas.energy_y};
  halocline::Halo halo(cells, gas.density, gas.energy, gas.u, gas.v, fluxes);

  // A wall mirrors everything, and turns the velocity across it round.
  const halocline::Boundary even(Condition::mirror());
  const auto odd_along = [&](int axis) { return halocline::Boundary(even).set(axis, Condition::mirror(-1)); };

  const Index x0 = cells.padded_block().lo[0];
  const Index y0 = cells.padded_block().lo[1];
  Kokkos::parallel_for(
      "start", cells.owned(space), KOKKOS_LAMBDA(Index i, Index j) { gas.start(i, j, x0 + i, y0 + j); });
  for (int step = 0; step < steps; ++step) {
    // Two layers of these travel while the pressure is worked out.
    auto exchange = halo.start(space, with_boundary(gas.density, even), with_boundary(gas.energy, even));
    Kokkos::parallel_for("pressure", cells.owned(space), KOKKOS_LAMBDA(Index i, Index j) { gas.set_pressure(i, j); });
    exchange.finish();
    halo.exchange(space, Depth{1}, with_boundary(gas.pressure, even));

    Kokkos::parallel_for("accelerate", nodes.owned(space), KOKKOS_LAMBDA(Index i, Index j) { gas.accelerate(i, j); });
    std::swap(gas.u, gas.next_u);
    std::swap(gas.v, gas.next_v);
    halo.exchange(space, Depth{1}, with_boundary(gas.u, odd_along(0)), with_boundary(gas.v, odd_along(1)));

    Kokkos::parallel_for("cross x", x_faces.owned(space), KOKKOS_LAMBDA(Index i, Index j) { gas.cross_x(i, j); });
    Kokkos::parallel_for("cross y", y_faces.owned(space), KOKKOS_LAMBDA(Index i, Index j) { gas.cross_y(i, j); });
    halo.exchange(space, Depth{0}, fluxes);  // only the faces that two ranks share
    Kokkos::parallel_for("update", cells.owned(space), KOKKOS_LAMBDA(Index i, Index j) { gas.update(i, j); });
  }
  return gas;
}

/// The whole grid, in global indices.
struct Plain {
  double* origin;
  KOKKOS_FUNCTION double& operator()(Index i, Index j) const { return origin[i * (ny + 1 + 2 * width) + j]; }
};

template <class Visit>
void for_each_point(Index rows, Index columns, Visit visit) {
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) visit(i, j);
  }
}

/// `node` is 1 for points that lie on the walls.
void reflect(const Plain& q, Index node, double x_sign, double y_sign) {
  for_each_point(width, ny + node, [&](Index layer, Index j) {
    q(-1 - layer, j) = x_sign * q(layer + node, j);
    q(nx + node + layer, j) = x_sign * q(nx - 1 - layer, j);
  });
  for_each_point(nx + node + 2 * width, width, [&](Index row, Index layer) {
    q(row - width, -1 - layer) = y_sign * q(row - width, layer + node);
    q(row - width, ny + node + layer) = y_sign * q(row - width, ny - 1 - layer);
  });
}

Gas<Plain> run_plainly(std::deque<std::vector<double>>& storage) {
  const auto make = [&] {
    const Plain corner{storage.emplace_back((nx + 1 + 2 * width) * (ny + 1 + 2 * width)).data()};
    return Plain{&corner(width, width)};
  };
  Gas<Plain> gas{make(), make(), make(), make(), make(), make(), make(), make(), make(), make(), make()};
  for_each_point(nx, ny, [&](Index i, Index j) { gas.start(i, j, i, j); });
  for (int step = 0; step < steps; ++step) {
    for_each_point(nx, ny, [&](Index i, Index j) { gas.set_pressure(i, j); });
    for (const Plain& q : {gas.density, gas.energy, gas.pressure}) reflect(q, 0, 1, 1);
    for_each_point(nx + 1, ny + 1, [&](Index i, Index j) { gas.accelerate(i, j); });
    std::swap(gas.u, gas.next_u);
    std::swap(gas.v, gas.next_v);
    reflect(gas.u, 1, -1, 1);
    reflect(gas.v, 1, 1, -1);
    for_each_point(nx + 1, ny, [&](Index i, Index j) { gas.cross_x(i, j); });
    for_each_point(nx, ny + 1, [&](Index i, Index j) { gas.cross_y(i, j); });
    for_each_point(nx, ny, [&](Index i, Index j) { gas.update(i, j); });
  }
  return gas;
}

Index count_differences(const halocline::Grid<2>& points, const View& field, const Plain& plain) {
  const auto values = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), field);
  const halocline::Box own = points.block();
  Index count = 0;
  for_each_point(own.extent(0), own.extent(1), [&](Index i, Index j) {
    count += std::memcmp(&values(width + i, width + j), &plain(own.lo[0] + i, own.lo[1] + j), sizeof(double)) != 0;
  });
  return points.communicator().all_reduce(count, halocline::Reduction::sum);
}

int main(int argc, char** argv) {
  const halocline::Runtime runtime(argc, argv);
  const halocline::Grid<2> cells(runtime.world(), {nx, ny}, {.halo_width = width, .corners = true});
  const Gas<View> gas = run(cells);
  const double mass = reproducible_sum(
      runtime.world(), "mass", cells.owned(Space()), KOKKOS_LAMBDA(Index i, Index j) { return gas.density(i, j); });

  std::deque<std::vector<double>> storage;
  const Gas<Plain> plain = run_plainly(storage);
  const Index wrong =
      count_differences(cells, gas.density, plain.density) + count_differences(cells, gas.energy, plain.energy) +
      count_differences(cells.nodes(), gas.u, plain.u) + count_differences(cells.nodes(), gas.v, plain.v);
  const double far_corner = plain.density(nx - 1, ny - 1);
  if (runtime.world().rank() == 0) {
    std::printf("mass %.12f; density in the far corner %.6f; %lld values differ from the plain loops'\n", mass,
                far_corner, static_cast<long long>(wrong));
  }
  constexpr Index hot_cells = (nx / 3) * (ny / 4);
  const bool conserved = std::abs(mass - (0.25 * nx * ny + 0.75 * hot_cells)) < 1e-10;
  return wrong == 0 && conserved && far_corner > 0.3 ? 0 : 1;  // the shock has reached every wall
}
