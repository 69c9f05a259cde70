#include <halocline/base/refusal.hpp>
#include <halocline/solvers/heat/portable_solver.hpp>
#include <halocline/solvers/heat/solver.hpp>

namespace halocline::heat {
namespace {

template <int Dim, class Spaces>
struct SolversFor;

template <int Dim, class... Spaces>
struct SolversFor<Dim, std::variant<Spaces...>> {
  using Any = std::variant<PortableSolver<Dim, Spaces>...>;
};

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
struct Solver<Dim>::InAnySpace {
  typename SolversFor<Dim, AnySpace>::Any solver;
};

template <int Dim>
Solver<Dim>::Solver(const AnySpace& space, const Communicator& world, const Problem& problem,
                    const Decomposition& decomposition, const Tuning& tuning)
    : inner_(with_space(space, [&]<class Space>(const Space& own) {
        return new InAnySpace{PortableSolver<Dim, Space>(own, world, problem, decomposition, tuning)};
      })) {}

template <int Dim>
Solver<Dim>::~Solver() = default;

template <int Dim>
Block<Dim> Solver<Dim>::block() const {
  const auto block_of = [](const auto& solver) {
    const Grid<Dim>& grid = solver.grid();
    return Block<Dim>{solver.field(), grid.padded_block().lo, grid.block(), grid.decomposition().domain().hi};
  };
  return std::visit(block_of, inner_->solver);
}

template <int Dim>
Traffic Solver<Dim>::traffic() const {
  return std::visit([](const auto& solver) { return solver.traffic(); }, inner_->solver);
}

template <int Dim>
std::vector<Connection> Solver<Dim>::connections() const {
  return std::visit([](const auto& solver) { return solver.connections(); }, inner_->solver);
}

template <int Dim>
void Solver<Dim>::take_steps(Index steps) {
  std::visit([=](auto& solver) { solver.take_steps(steps); }, inner_->solver);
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
  const Problem problem{{.extents = {extents.begin(), extents.begin() + Dim}, .steps = steps}, rate};
  Solver<Dim> solver(space, world, problem, decomposition, try_tuning(problem.job(), decomposition, world));
  copy_cells(space, cells, u, held.lo, solver.block().field, solver.block().origin);
  solver.take_steps(steps);
  copy_cells(space, cells, solver.block().field, solver.block().origin, u, held.lo);
}

Calibration make_calibration(const AnySpace& space, const std::vector<double>& working_set_bytes) {
  return with_space(space, [&](const auto& own) { return make_portable_calibration(own, working_set_bytes); });
}

template class Solver<2>;
template class Solver<3>;
template void diffuse<2>(const AnySpace&, const Communicator&, const Decomposition&, const AnyField<2>&, const Box&,
                         Index, double);
template void diffuse<3>(const AnySpace&, const Communicator&, const Decomposition&, const AnyField<3>&, const Box&,
                         Index, double);

}  // namespace halocline::heat
