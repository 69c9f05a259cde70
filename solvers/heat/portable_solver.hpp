#pragma once

#include <halocline/kernels/diffusion_update.hpp>
#include <halocline/solvers/heat/problem.hpp>
#include <halocline/solvers/stencil.hpp>
#include <halocline/solvers/stencil_calibration.hpp>

namespace halocline::heat {

/// A distributed field of zeros in any execution space, such as a GPU's, with the Stencil that advances it.
/// Construction is collective, and throws InputError for a rate at which the steps are unstable.
template <int Dim, class Space>
class PortableSolver {
 public:
  using View =
      Kokkos::View<typename Grid<Dim>::template DataType<double>, Kokkos::LayoutRight, typename Space::memory_space>;

  PortableSolver(const Space& space, const Communicator& world, const Problem& problem,
                 const Decomposition& decomposition, const Tuning& tuning)
      : job_(stencil::job_in<Space>(problem)),
        grid_(world, decomposition, field_shape(job_, tuning.depth)),
        stencil_(space, grid_, DiffusionUpdate<Dim>(problem.rate), options_for(job_, tuning)) {
    check_rate(problem.rate, Dim);
    world.agree([&] { field_ = grid_.template make_field<double>("halocline::heat::field", space); });
    stencil_.prepare(problem.steps, with_boundary(field_, Condition::value(0)));
  }

  /// The rank's cells and their ghosts, which hold the grid's `padded_block`.
  [[nodiscard]] const View& field() const { return field_; }
  [[nodiscard]] const Grid<Dim>& grid() const { return grid_; }
  [[nodiscard]] Traffic traffic() const { return stencil_.traffic(); }
  [[nodiscard]] std::vector<Connection> connections() const { return stencil_.connections(); }

  /// Collective. It follows the work that is queued on the space, and waits for the space before it returns.
  void take_steps(Index steps) { stencil_.advance(steps, with_boundary(field_, Condition::value(0))); }

 private:
  stencil::Job job_;
  Grid<Dim> grid_;
  View field_;
  Stencil<Dim, DiffusionUpdate<Dim>, Space> stencil_;
};

/// Passes of 1, 2, 4, ... steps over squares and cubes; on a device, single steps.
template <class Space>
Calibration make_portable_calibration(const Space& space, const std::vector<double>& working_set_bytes) {
  // Slow enough that no value sinks into the subnormal numbers, on which some processors stall.
  constexpr double rate = 1e-6;
  stencil::Calibrator<double, Space> calibrator(space, working_set_bytes);
  calibrator.template add<2, false>(Problem{{.extents = {1, 1}}}.job(), DiffusionUpdate<2>(rate));
  calibrator.template add<3, false>(Problem{{.extents = {1, 1, 1}}}.job(), DiffusionUpdate<3>(rate));
  return calibrator;
}

}  // namespace halocline::heat
