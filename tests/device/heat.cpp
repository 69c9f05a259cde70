// heat on a device, against the plain loop and its schedule.

#include <halocline/kernels/field.hpp>
#include <halocline/solvers/heat/portable_solver.hpp>

#include "support/random_job.hpp"
#include "support/tested_space.hpp"

namespace halocline::test {
namespace {

template <int Dim>
Field<Dim> field_of(const Point& extents) {
  if constexpr (Dim == 2) return Field<2>("halocline::test::field", extents[0], extents[1]);
  if constexpr (Dim == 3) return Field<3>("halocline::test::field", extents[0], extents[1], extents[2]);
}

/// The whole grid after the problem's steps, with zeros for other ranks' cells.
template <int Dim>
std::vector<double> solved(const Communicator& ranks, const heat::Problem& problem, const heat::Tuning& tuning,
                           const std::vector<double>& start) {
  const Placement& placement = ranks.topology().placement;
  heat::PortableSolver<Dim, TestedSpace> solver(instance(), ranks, problem, problem.decompose(placement), tuning);
  const Box held = solver.grid().padded_block();
  const Point all = solver.grid().decomposition().domain().hi;
  const Field<Dim> host = field_of<Dim>(held.extents());
  const auto at = [&](const Point& cell) -> double& {
    return host.data()[ravel(relative_to({.lo = cell}, held.lo).lo, held.extents())];
  };
  for_each_cell(solver.grid().block(), [&](const Point& cell) { at(cell) = start[ravel(cell, all)]; });
  copy_span(instance(), solver.field(), host);
  solver.take_steps(problem.steps);
  copy_span(instance(1), host, solver.field());
  instance(1).fence();

  Machine machine{.compute = {{"device", {{.seconds_per_unit = 1e-9}}}}};
  for (const Mechanism mechanism : all_mechanisms) machine.links[mechanism].one_way.segments = {{0, 1e-6, 1e-10}};
  EXPECT_EQ(
      ranks.total(solver.traffic()),
      simulate(make_schedule(problem.job(), solver.grid().decomposition(), tuning, 1), placement, machine).traffic);
  std::vector<double> result(start.size());
  for_each_cell(solver.grid().block(), [&](const Point& cell) { result[ravel(cell, all)] = at(cell); });
  return result;
}

template <int Dim>
void check_random_job(int seed) {
  Dice dice(seed);
  heat::Problem problem{
      {.steps = dice.between(0, 9), .periodic = dice.coin(), .phased = dice.below(3) == 0, .on_device = true}};
  Point extents{1, 1, 1};
  for (int axis = 0; axis < Dim; ++axis) problem.extents.push_back(extents[axis] = dice.between(1, 60 / Dim));
  std::vector<double> start(Box{.hi = extents}.cells());
  for (double& value : start) value = dice.unit();
  const heat::Tuning tuning{1 + dice.below(4), dice.coin() ? Transport::window : Transport::message};

  const auto own = solved<Dim>(any_nodes(dice), problem, tuning, start);
  const auto alone = solved<Dim>(world().split(world().rank()), problem, {}, start);
  const auto plain = plain_diffusion(start, extents, Dim, problem.rate, problem.steps, problem.periodic);
  Index right = 0;
  for (std::size_t i = 0; i < own.size(); ++i)
    right += own[i] == alone[i] && std::abs(own[i] - plain[i]) < 1e-14 ? 1 : 0;
  EXPECT_EQ(world().all_reduce(right, Reduction::sum), std::ssize(start)) << Dim << "D, seed " << seed;
}

TEST(DeviceHeat, AnyLayoutAndDepthHaveOneRanksBitsAndTheSchedulesTraffic) {
  for (int seed = 0; seed < 16; ++seed) {
    check_random_job<2>(seed);
    check_random_job<3>(seed);
  }
}

}  // namespace
}  // namespace halocline::test
