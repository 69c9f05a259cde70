#pragma once

#include <functional>

#include <halocline/comm/halo.hpp>
#include <halocline/kernels/block.hpp>
#include <halocline/kernels/diffusion_pass.hpp>
#include <halocline/kernels/spaces.hpp>
#include <halocline/solvers/heat/problem.hpp>

namespace halocline::heat {

/// A distributed field of zeros, and all that it takes to advance it. Construction is collective, and throws InputError
/// for a rate at which the steps are unstable.
template <int Dim>
class Solver {
 public:
  Solver(const AnySpace& space, const Communicator& world, const Problem& problem, const Decomposition& decomposition,
         const Tuning& tuning);

  /// The rank's cells as they are now. After more steps they may lie in another View.
  [[nodiscard]] Block<Dim> block() const { return {now_, origin_, grid_.block(), grid_.decomposition().domain().hi}; }
  [[nodiscard]] const Halo& halo() const { return halo_; }

  /// Collective. The bits depend neither on the layout nor on the tuning.
  void take_steps(Index steps);

 private:
  using Poll = std::function<void()>;

  Problem problem_;
  int depth_;
  Grid<Dim> grid_;
  Point origin_ = grid_.padded_block().lo;
  Field<Dim> now_;
  Field<Dim> next_;
  Halo halo_;
  std::function<void(const DiffusionPass&, const Field<Dim>&, const Field<Dim>&, const Poll&)> kernel_;
};

template <int Dim>
using AnyField = Kokkos::View<typename Field<Dim>::data_type, Kokkos::LayoutStride, Kokkos::HostSpace>;

/// Collective. Advances this rank's block of `u`, which holds the cells of `held`, in a Solver that it tunes by a
/// trial. Other cells, such as ghosts, are neither read nor written.
template <int Dim>
void diffuse(const AnySpace& space, const Communicator& world, const Decomposition& decomposition,
             const AnyField<Dim>& u, const Box& held, Index steps, double rate);

/// The same for a field of `grid`.
template <int Dim, class Layout>
void diffuse(const AnySpace& space, const Grid<Dim, Layout>& grid, const AnyField<Dim>& u, Index steps, double rate) {
  diffuse<Dim>(space, grid.communicator(), grid.decomposition(), u, grid.padded_block(), steps, rate);
}

}  // namespace halocline::heat
