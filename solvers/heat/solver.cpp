#include <halocline/base/refusal.hpp>
#include <halocline/kernels/diffusion.hpp>
#include <halocline/solvers/heat/costs.hpp>
#include <halocline/solvers/heat/solver.hpp>

#include "detail/rounds.hpp"

namespace halocline::heat {
namespace {

template <int Dim>
Field<Dim> allocate(const AnySpace& any_space, const Grid<Dim>& grid) {
  Field<Dim> field;
  grid.communicator().agree([&] {
    with_space(any_space,
               [&](auto space) { field = grid.template make_field<double>("halocline::heat::field", space); });
  });
  return field;
}

/// Each field begins at its origin.
template <class From, class To>
void copy_cells(const AnySpace& any_space, const Box& cells, const From& from, const Point& from_origin, const To& to,
                const Point& to_origin) {
  if (cells.empty()) return;
  const auto at = [](const auto& field, const Point& origin, Index i, Index j, Index k) -> double& {
    return field.access(i - origin[0], j - origin[1], k - origin[2]);
  };
  with_space(any_space, [&]<class Space>(const Space& space) {
    const Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>> planes(space, cells.lo[0], cells.hi[0]);
    Kokkos::parallel_for("halocline::heat::copy", planes, [&](Index i) {
      for (Index j = cells.lo[1]; j < cells.hi[1]; ++j) {
        for (Index k = cells.lo[2]; k < cells.hi[2]; ++k) at(to, to_origin, i, j, k) = at(from, from_origin, i, j, k);
      }
    });
  });
}

}  // namespace

template <int Dim>
Solver<Dim>::Solver(const AnySpace& space, const Communicator& world, const Problem& problem,
                    const Decomposition& decomposition, const Tuning& tuning)
    : problem_(problem),
      depth_(tuning.depth),
      grid_(world, decomposition, halo_shape(tuning.depth)),
      now_(allocate(space, grid_)),
      next_(allocate(space, grid_)),
      halo_(with_space(space, [&](auto own) { return Halo(own, grid_, now_, halo_options(problem, tuning)); })) {
  check_rate(problem.rate, Dim);
  with_space(space, [&]<class Space>(const Space& own) {
    kernel_ = [own, diffusion = Diffusion<Space, Dim>(own, problem.rate)](const auto&... arguments) {
      diffusion.advance(own, arguments...);
    };
  });
}

template <int Dim>
void Solver<Dim>::take_steps(Index steps) {
  take_rounds(problem_, steps, grid_, depth_, halo_, now_, next_,
              [&](const DiffusionPass& pass, const Poll& poll) { kernel_(pass, now_, next_, poll); });
}

template <int Dim>
void diffuse(const AnySpace& space, const Communicator& world, const Decomposition& decomposition,
             const AnyField<Dim>& u, const Box& held, Index steps, double rate) {
  const Box cells = decomposition.block_of(world.rank());
  world.agree([&] {
    for (int axis = 0; axis < Dim && !cells.empty(); ++axis) {
      refuse_if(static_cast<Index>(u.extent(axis)) != held.extent(axis) || cells.lo[axis] < held.lo[axis] ||
                    cells.hi[axis] > held.hi[axis],
                "field '{}' has {} cells along axis {}, and does not fit rank {}'s block", u.label(), u.extent(axis),
                axis, world.rank());
    }
  });
  const Point extents = decomposition.domain().hi;
  const Problem problem{.extents = {extents.begin(), extents.begin() + Dim}, .steps = steps, .rate = rate};
  Solver<Dim> solver(space, world, problem, decomposition, try_tuning(problem, decomposition, world));
  copy_cells(space, cells, u, held.lo, solver.block().field, solver.block().origin);
  solver.take_steps(steps);
  copy_cells(space, cells, solver.block().field, solver.block().origin, u, held.lo);
}

template class Solver<2>;
template class Solver<3>;
template void diffuse<2>(const AnySpace&, const Communicator&, const Decomposition&, const AnyField<2>&, const Box&,
                         Index, double);
template void diffuse<3>(const AnySpace&, const Communicator&, const Decomposition&, const AnyField<3>&, const Box&,
                         Index, double);

}  // namespace halocline::heat
