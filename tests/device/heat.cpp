// The portable kernel and solver, against the plain loop and against their twins on the host.

#include <halocline/kernels/diffusion.hpp>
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

/// Any box of any domain. What the step may not read is not a number.
template <int Dim>
void check_random_box(int seed) {
  constexpr double rate = 0.49 / Dim;
  Dice dice(seed);
  Point extents{1, 1, 1};
  DiffusionPass pass{.box = {.hi = extents}};
  for (int axis = 0; axis < Dim; ++axis) {
    extents[axis] = dice.between(1, axis == seed % Dim ? 80 : 11);
    pass.box.lo[axis] = dice.coin() ? 0 : dice.between(0, extents[axis] - 1);
    pass.box.hi[axis] = dice.coin() ? extents[axis] : dice.between(pass.box.lo[axis] + 1, extents[axis]);
  }
  // A sweep reads the walls' ghosts, so the fields have a layer of zeros round the domain.
  const stencil::Form form = diffusion_form(Dim);
  const Box held = stencil::widen({.hi = extents}, form.reach);
  pass = {relative_to(pass.box, held.lo), relative_to({.hi = extents}, held.lo)};
  extents = held.extents();
  const Twin from(field_of<Dim>(extents));
  const Twin to(field_of<Dim>(extents));
  const Field<Dim> by_twin = field_of<Dim>(extents);
  const std::span start(from.host().data(), from.host().size());
  for_each_cell(pass.domain, [&](const Point& cell) { start[ravel(cell, extents)] = dice.unit(); });
  const std::vector<double> plain = plain_diffusion({start.begin(), start.end()}, extents, Dim, rate, 1, false);
  for (const Box& unread : subtract(pass.domain, grow(pass.box, 1, pass.domain)))
    for_each_cell(unread, [&](const Point& cell) { start[ravel(cell, extents)] = NAN; });

  Diffusion<LightestSpace, Dim>({}, rate).advance({}, pass, from.host(), by_twin);
  from.upload();
  to.upload();
  const auto array_of = [&](const auto& twin) {
    return stencil::Array<double>::packed(twin.field().data(), form.to_zyx(Box{.hi = extents}));
  };
  const stencil::Operand<double> field{array_of(from), array_of(from), array_of(to)};
  const stencil::Rule<double, Dim, false, DiffusionUpdate<Dim>, false> rule{DiffusionUpdate<Dim>(rate)};
  stencil::sweep(instance(), rule, form.to_zyx(pass.box), {.fields = {&field, 1}});
  instance().fence();
  to.download();
  Index wrong = 0;
  for_each_cell(pass.domain, [&](const Point& cell) {
    const Index at = ravel(cell, extents);
    const double value = to.host().data()[at];
    const double expected = contains(pass.box, cell) ? plain[at] : 0;
    wrong += std::abs(value - expected) < 1e-15 && std::abs(value - by_twin.data()[at]) < 3e-16 ? 0 : 1;
  });
  EXPECT_EQ(wrong, 0) << Dim << "D, seed " << seed;
}

TEST(DeviceHeat, AStepEqualsThePlainLoopAndTheHostsKernel) {
  for (int seed = world().rank(); seed < 120; seed += world().size()) {
    check_random_box<2>(seed);
    check_random_box<3>(seed);
  }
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
