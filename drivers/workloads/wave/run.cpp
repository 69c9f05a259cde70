#include "run.hpp"

#include <bit>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/kernels/checksum.hpp>

#include "workloads/checkpoints.hpp"
#include "workloads/execution.hpp"
#include "workloads/job_clock.hpp"

namespace halocline::drivers {
namespace {

/// The generated medium's speed rises along the first axis, as it does with depth in rock.
constexpr double top_speed = 1500;
constexpr double bottom_speed = 3000;

ArrayPart part_of(const wave::Solver::Fields& fields, float* data) {
  const Box& held = fields.held;
  return {data, {held.extent(1) * held.extent(2), held.extent(2), 1}, held.lo, fields.cells};
}

/// Of a field's values on all ranks.
struct Summary {
  std::uint64_t checksum = 0;
  double min = HUGE_VAL;
  double max = -HUGE_VAL;
  Index first_odd = INT64_MAX;  ///< In C order, of those that are not finite or not above the floor.
};

Summary summarize_part(const Communicator& world, const ArrayPart& part, const Point& extents, double floor) {
  Summary own;
  part.for_each([&](const Point& cell, double value) {
    own.checksum += scramble(std::bit_cast<std::uint64_t>(value) ^ scramble(ravel(cell, extents)));
    own.min = std::min(own.min, value);
    own.max = std::max(own.max, value);
    if (!std::isfinite(value) || value <= floor) own.first_odd = std::min(own.first_odd, ravel(cell, extents));
  });
  return {world.all_reduce(own.checksum, Reduction::sum), world.all_reduce(own.min, Reduction::min),
          world.all_reduce(own.max, Reduction::max), world.all_reduce(own.first_odd, Reduction::min)};
}

Summary fill_medium(const Communicator& world, const wave::Problem& problem, const WaveInputs& inputs,
                    const ArrayPart& medium, const Point& extents) {
  if (!inputs.speeds) {
    const double rise = (bottom_speed - top_speed) / static_cast<double>(std::max<Index>(extents[0] - 1, 1));
    medium.for_each([&](const Point& cell, auto& speed) {
      speed = static_cast<float>(inputs.speed.value_or(top_speed + rise * static_cast<double>(cell[0])));
    });
  } else {
    inputs.speeds.read(world, problem.extents, medium);
  }
  const Summary summary = summarize_part(world, medium, extents, 0);
  if (summary.first_odd != Summary{}.first_odd) {
    const Point cell = unravel(summary.first_odd, extents);
    reject("{}: the speed at [{}] is not a number above 0 that single precision can hold",
           inputs.speeds ? inputs.speeds.path() : "--speed",
           fmt::join(cell.begin(), cell.begin() + problem.dimensions(), ", "));
  }
  return summary;
}

/// Both time levels as one array, whose last axis is twice as long.
class BothLevels {
 public:
  explicit BothLevels(const wave::Problem& problem) : last_(problem.dimensions() - 1), shape_(problem.extents) {
    shape_.back() *= 2;
  }

  [[nodiscard]] const std::vector<Index>& shape() const { return shape_; }

  /// With room for the rank's values.
  ArrayPart part(const wave::Solver::Fields& fields) {
    Box box = fields.cells;
    box.lo[last_] *= 2;
    box.hi[last_] *= 2;
    values_.resize(box.cells());
    return {values_.data(), {box.extent(1) * box.extent(2), box.extent(2), 1}, box.lo, box};
  }

  /// Calls visit(a value of the fields, its place in the part).
  template <class Visit>
  void for_each(const wave::Solver::Fields& fields, const Visit& visit) {
    for (const int level : {0, 1}) {
      part_of(fields, level == 0 ? fields.now : fields.before)
          .for_each([&, at = Index{level} - 2](const Point&, auto& value) mutable { visit(value, values_[at += 2]); });
    }
  }

 private:
  int last_;
  std::vector<Index> shape_;
  std::vector<float> values_;
};

Json list_cells(const std::vector<Point>& cells, int dimensions) {
  Json list = Json::array();
  for (const Point& cell : cells) list.push_back(std::vector(cell.begin(), cell.begin() + dimensions));
  return list;
}

void write_traces(const Communicator& world, const ArrayPlace& place, Index steps, Index receivers,
                  std::vector<double>& samples) {
  const Box all{.hi = {world.rank() == 0 ? steps : 0, receivers, 1}};
  place.write(world, {steps, receivers}, {samples.data(), {receivers, 1, 0}, {}, all});
}

}  // namespace

Outcome run_wave(const Context& context, const wave::Problem& problem, const WaveInputs& inputs, const Tuned& tuned) {
  const Communicator& world = *context.world;
  const Point extents = tuned.decomposition.domain().hi;
  const Index receivers = std::ssize(inputs.receivers);
  context.check_room_for_array(inputs.output.path(), problem.extents);
  context.check_room_for_array(inputs.traces.path(), {problem.steps, receivers});
  const auto solver = problem.on_device ? make_wave_on_device(world, problem, tuned)
                                        : wave::make_solver(space_of(context.backend), world, problem,
                                                            tuned.decomposition, tuned.tuning);
  if (context.shows_plans) context.show_plan(describe(solver->connections()));
  const wave::Solver::Fields fields = solver->fields();
  const Summary speeds = fill_medium(world, problem, inputs, part_of(fields, fields.medium), extents);
  const wave::Survey survey = plan_survey(problem, inputs, speeds.min, speeds.max, "--time-step");

  Json settings{{"spacing", survey.spacing},
                {"time_step", survey.time_step},
                {"frequency", survey.frequency},
                {"sources", list_cells(survey.sources, problem.dimensions())},
                {"receivers", list_cells(survey.receivers, problem.dimensions())}};
  Json job{{"workload", "wave"}, {"size", problem.extents}, {"order", problem.order}, {"periodic", problem.periodic}};
  job["medium"] = "of checksum " + format_checksum(speeds.checksum);
  job.update(settings);
  BothLevels state(problem);
  Checkpoints checkpoints(context, {job, state.shape(), "step", problem.steps, tuned.tuning.depth});
  std::vector<double> samples;
  if (checkpoints.resumed_from() > 0) {
    samples = checkpoints.restore(state.part(fields));
    state.for_each(fields, [](auto& value, float stored) { value = stored; });
  }
  solver->start(survey, checkpoints.resumed_from());

  JobClock clock(context);
  checkpoints.run(
      [&](Index, Index steps) {
        solver->take_steps(steps);
        return true;
      },
      [&] {
        const ArrayPart part = state.part(solver->fields());
        state.for_each(fields, [](auto value, float& stored) { stored = static_cast<float>(value); });
        solver->take_samples(samples);
        return Checkpoints::State{part, samples};
      });
  const double seconds = tuned.seconds + clock.stop() - checkpoints.storing_seconds();

  solver->take_samples(samples);
  const ArrayPart field = part_of(fields, solver->fields().now);
  const Summary summary = summarize_part(world, field, extents, -HUGE_VAL);
  if (summary.first_odd != Summary{}.first_odd) throw AgreedError("the field overflowed; take a shorter --time-step");
  const Stamp stamp{.step = problem.steps,
                    .time = static_cast<double>(problem.steps) * survey.time_step,
                    .spacing = {survey.spacing, survey.spacing, survey.spacing}};
  if (inputs.output) inputs.output.write_field(world, tuned.decomposition, field, stamp);
  if (inputs.traces) write_traces(world, inputs.traces, problem.steps, receivers, samples);

  Checksum checksum{summary.checksum};
  checksum.add(samples);
  settings["sources"] = survey.sources.size();
  settings["receivers"] = receivers;
  settings["transport"] = name_of(transport_used(world, solver->connections(), tuned.tuning.transport));
  if (inputs.output) settings["output"] = inputs.output.path();
  if (inputs.traces) settings["traces"] = inputs.traces.path();
  const double updates =
      static_cast<double>(Box{.hi = extents}.cells()) * static_cast<double>(problem.steps - checkpoints.resumed_from());
  return {.settings = settings,
          .seconds = seconds,
          .checksum = checksum.bits,
          .traffic = solver->traffic(),
          .result = {{"updates_per_second", updates / world.all_reduce(seconds, Reduction::max)},
                     {"min", summary.min},
                     {"max", summary.max}},
          .resumed_from = checkpoints.resumed_from()};
}

}  // namespace halocline::drivers
