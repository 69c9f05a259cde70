#pragma once

#include <utility>

#include <halocline/comm/halo.hpp>
#include <halocline/kernels/portable_diffusion.hpp>
#include <halocline/solvers/heat/problem.hpp>

#include "detail/rounds.hpp"

namespace halocline::heat {

/// As Solver, in any execution space, such as a GPU's. It takes a step a pass, so on a host Solver is faster.
template <int Dim, class Space>
class PortableSolver {
 public:
  using View = Kokkos::View<typename Field<Dim>::data_type, Kokkos::LayoutRight, typename Space::memory_space>;

  PortableSolver(const Space& space, const Communicator& world, Problem problem, const Decomposition& decomposition,
                 const Tuning& tuning)
      : space_(space),
        problem_(std::move(problem)),
        depth_(tuning.depth),
        grid_(world, decomposition, halo_shape(tuning.depth)),
        now_(allocate()),
        next_(allocate()),
        halo_(space, grid_, now_, halo_options(problem_, tuning)) {
    check_rate(problem_.rate, Dim);
    problem_.on_device = true;
  }

  /// The rank's cells and their ghosts, which hold the grid's `padded_block`. After more steps it may be another View.
  [[nodiscard]] const View& field() const { return now_; }
  [[nodiscard]] const Grid<Dim>& grid() const { return grid_; }
  [[nodiscard]] const Halo& halo() const { return halo_; }

  /// Collective. It follows the work that is queued on the space, and waits for the space before it returns.
  void take_steps(Index steps) {
    take_rounds(problem_, steps, grid_, depth_, halo_, now_, next_, [&](const DiffusionPass& pass, const auto& poll) {
      diffuse_once(space_, pass, problem_.rate, now_, next_);
      if (poll) poll();
    });
    halocline::detail::fence(space_, "halocline::heat");
  }

 private:
  [[nodiscard]] View allocate() const {
    View field;
    grid_.communicator().agree([&] { field = grid_.template make_field<double>("halocline::heat::field", space_); });
    return field;
  }

  Space space_;
  Problem problem_;
  int depth_;
  Grid<Dim> grid_;
  View now_;
  View next_;
  Halo halo_;
};

}  // namespace halocline::heat
