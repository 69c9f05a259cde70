#include <cmath>

#include <halocline/base/refusal.hpp>
#include <halocline/solvers/wave/portable_solver.hpp>
#include <halocline/solvers/wave/solver.hpp>

namespace halocline::wave {

std::unique_ptr<Solver> make_solver(const AnySpace& space, const Communicator& world, const Problem& problem,
                                    const Decomposition& decomposition, const stencil::Tuning& tuning) {
  return with_space(space,
                    [&](const auto& own) { return make_portable_solver(own, world, problem, decomposition, tuning); });
}

Calibration make_calibration(const AnySpace& space, const std::vector<double>& working_set_bytes) {
  return with_space(space, [&](const auto& own) { return make_portable_calibration(own, working_set_bytes); });
}

Record propagate(const AnySpace& space, const Communicator& world, const Decomposition& decomposition,
                 const AnyBlock<const float>& speeds, const AnyBlock<float>& u, Index steps, int order,
                 const SurveyRequest& request) {
  const Box cells = decomposition.block_of(world.rank());
  const auto for_each_cell = [&](const auto& visit) {
    for (Index n = 0; n < cells.cells(); ++n) {
      const auto [i, j, k] = unravel(n, cells.extents());
      visit(speeds(i, j, k), u(i, j, k), Point{cells.lo[0] + i, cells.lo[1] + j, cells.lo[2] + k});
    }
  };
  double slowest = HUGE_VAL;
  double fastest = 0;
  world.agree([&] {
    refuse_if(decomposition.dimensions() < 2 || steps < 0, "a wave has 2 or 3 dimensions, and 0 or more steps");
    for (int axis = 0; axis < max_dimensions && !cells.empty(); ++axis) {
      refuse_if(speeds.extent_int(axis) != cells.extent(axis) || u.extent_int(axis) != cells.extent(axis),
                "the speeds and the field must each have rank {}'s {} cells along axis {}", world.rank(),
                cells.extent(axis), axis);
    }
    for_each_cell([&](double speed, float& /*value*/, const Point& cell) {
      if (!std::isfinite(speed) || speed <= 0)
        reject("the speed at [{}] is not a number above 0",
               joined(std::span(cell).first(decomposition.dimensions()), ", "));
      slowest = std::min(slowest, speed);
      fastest = std::max(fastest, speed);
    });
  });
  const Point extents = decomposition.domain().hi;
  const Problem problem{{.extents = {extents.begin(), extents.begin() + decomposition.dimensions()}, .steps = steps},
                        order};
  Record record{plan_survey(problem, request, world.all_reduce(slowest, Reduction::min),
                            world.all_reduce(fastest, Reduction::max))};
  const auto solver =
      make_solver(space, world, problem, decomposition, try_tuning(problem.job(), decomposition, world));
  const auto place_in = [held = solver->fields().held](const Point& cell) {
    return ravel(relative_to({.lo = cell}, held.lo).lo, held.extents());
  };
  for_each_cell([&, medium = solver->fields().medium](float speed, float& /*value*/, const Point& cell) {
    medium[place_in(cell)] = speed;
  });
  solver->start(record.survey, 0);
  solver->take_steps(steps);
  solver->take_samples(record.traces);
  for_each_cell([&, now = solver->fields().now](float /*speed*/, float& value, const Point& cell) {
    value = now[place_in(cell)];
  });
  return record;
}

}  // namespace halocline::wave
