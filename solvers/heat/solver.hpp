#pragma once

#include <memory>

#include <halocline/comm/exchange.hpp>
#include <halocline/comm/grid.hpp>
#include <halocline/kernels/block.hpp>
#include <halocline/kernels/spaces.hpp>
#include <halocline/solvers/calibration.hpp>
#include <halocline/solvers/heat/problem.hpp>

namespace halocline::heat {

/// A PortableSolver for any of the host's spaces, compiled into the library.
template <int Dim>
class Solver {
 public:
  Solver(const AnySpace& space, const Communicator& world, const Problem& problem, const Decomposition& decomposition,
         const Tuning& tuning);
  ~Solver();

  /// The rank's cells.
  [[nodiscard]] Block<Dim> block() const;
  [[nodiscard]] Traffic traffic() const;
  [[nodiscard]] std::vector<Connection> connections() const;

  /// Collective. The bits depend neither on the layout nor on the tuning.
  void take_steps(Index steps);

 private:
  struct InAnySpace;
  std::unique_ptr<InAnySpace> inner_;
};

Calibration make_calibration(const AnySpace& space, const std::vector<double>& working_set_bytes);

template <int Dim>
using AnyField = Kokkos::View<typename Field<Dim>::data_type, Kokkos::LayoutStride, Kokkos::HostSpace>;

/// Collective. Advances this rank's block of `u`, which holds the cells of `held`, in a Solver.
/// Other cells, such as ghosts, are neither read nor written.
template <int Dim>
void diffuse(const AnySpace& space, const Communicator& world, const Decomposition& decomposition,
             const AnyField<Dim>& u, const Box& held, Index steps, double rate);

/// The same for a field of `grid`.
template <int Dim, class Layout>
void diffuse(const AnySpace& space, const Grid<Dim, Layout>& grid, const AnyField<Dim>& u, Index steps, double rate) {
  diffuse<Dim>(space, grid.communicator(), grid.decomposition(), u, grid.padded_block(), steps, rate);
}

}  // namespace halocline::heat
