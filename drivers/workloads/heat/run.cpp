#include "run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "stepper.hpp"
#include "workloads/checkpoints.hpp"
#include "workloads/execution.hpp"
#include "workloads/job_clock.hpp"

namespace halocline::drivers {
namespace {

template <int Dim>
class HostStepper final : public Stepper<Dim> {
 public:
  template <class... Arguments>
  explicit HostStepper(const Arguments&... arguments) : solver_(arguments...) {}

  [[nodiscard]] Block<Dim> block() override { return solver_.block(); }
  void take_steps(Index steps) override { solver_.take_steps(steps); }
  [[nodiscard]] Traffic traffic() const override { return solver_.traffic(); }
  [[nodiscard]] std::vector<Connection> connections() const override { return solver_.connections(); }

 private:
  heat::Solver<Dim> solver_;
};

template <int Dim>
BlockSummary summarize_all(const AnySpace& space, const Communicator& world, const Block<Dim>& block) {
  const BlockSummary own = with_space(space, [&](auto own_space) { return summarize(own_space, block); });
  return {.checksum = world.all_reduce(own.checksum, Reduction::sum),
          .min = world.all_reduce(own.min, Reduction::min),
          .max = world.all_reduce(own.max, Reduction::max),
          .first_not_finite = world.all_reduce(own.first_not_finite, Reduction::min)};
}

/// The indices of the first value that is not finite, as NumPy writes them; empty if all are.
template <int Dim>
std::string first_bad_cell(const BlockSummary& summary, const Block<Dim>& block) {
  if (summary.first_not_finite == BlockSummary{}.first_not_finite) return "";
  const Point cell = unravel(summary.first_not_finite, block.global_extents);
  return fmt::format("[{}]", fmt::join(cell.begin(), cell.begin() + Dim, ", "));
}

template <int Dim>
ArrayPart part_of(const Block<Dim>& block) {
  ArrayPart part{.data = block.field.data(), .origin = block.origin, .box = block.cells};
  for (int axis = 0; axis < Dim; ++axis) part.strides[axis] = static_cast<Index>(block.field.stride(axis));
  return part;
}

struct Start {
  std::string identity;  ///< What tells this field from any other.
  Stamp stamp{};
};

template <int Dim>
Start fill(const AnySpace& space, const Communicator& world, const FieldFiles& files, const Block<Dim>& block) {
  if (!files.input) {
    with_space(space, [&](auto own_space) { fill_with_noise(own_space, files.seed, block); });
    return {fmt::format("noise of seed {}", files.seed)};
  }
  const Stamp stamp =
      files.input.read(world, {block.global_extents.begin(), block.global_extents.begin() + Dim}, part_of(block));
  const BlockSummary summary = summarize_all(space, world, block);
  if (const std::string cell = first_bad_cell(summary, block); !cell.empty())
    reject("{}: the value at {} is infinite or not a number", files.input.path(), cell);
  return {"a field of checksum " + format_checksum(summary.checksum), stamp};
}

template <int Dim>
Outcome run_in(const Context& context, const heat::Problem& problem, const FieldFiles& files, const Tuned& tuned) {
  const auto& [decomposition, tuning, tuning_seconds] = tuned;
  const Communicator& world = *context.world;
  const AnySpace space = space_of(context.backend);
  const auto stepper = problem.on_device
                           ? make_device_stepper<Dim>(world, problem, decomposition, tuning)
                           : std::make_unique<HostStepper<Dim>>(space, world, problem, decomposition, tuning);
  Stepper<Dim>& solver = *stepper;
  if (context.shows_plans) context.show_plan(describe(solver.connections()));
  Json job{{"workload", "heat"}, {"size", problem.extents}, {"rate", problem.rate}, {"periodic", problem.periodic}};
  auto [start, stamp] = fill(space, world, files, solver.block());
  job["start"] = start;
  Checkpoints checkpoints(context, {job, problem.extents, "step", problem.steps, tuning.depth});
  checkpoints.restore(part_of(solver.block()));
  solver.commit();

  JobClock clock(context);
  checkpoints.run(
      [&](Index, Index steps) {
        solver.take_steps(steps);
        return true;
      },
      [&] { return Checkpoints::State{part_of(solver.block())}; });
  const double seconds = tuning_seconds + clock.stop() - checkpoints.storing_seconds();

  const BlockSummary summary = summarize_all(space, world, solver.block());
  if (const std::string cell = first_bad_cell(summary, solver.block()); !cell.empty())
    throw AgreedError(fmt::format("the field overflowed at {}; scale the input down", cell));
  stamp.step += problem.steps;
  stamp.time += static_cast<double>(problem.steps);
  if (files.output) files.output.write_field(world, decomposition, part_of(solver.block()), stamp);

  const double updates = static_cast<double>(Box{.hi = solver.block().global_extents}.cells()) *
                         static_cast<double>(problem.steps - checkpoints.resumed_from());
  Json settings{{"transport", name_of(transport_used(world, solver.connections(), tuning.transport))}};
  if (files.output) settings["output"] = files.output.path();
  return {.settings = settings,
          .seconds = seconds,
          .checksum = summary.checksum,
          .traffic = solver.traffic(),
          .result = {{"updates_per_second", updates / world.all_reduce(seconds, Reduction::max)},
                     {"min", summary.min},
                     {"max", summary.max}},
          .resumed_from = checkpoints.resumed_from()};
}

}  // namespace

Outcome run_heat(const Context& context, const heat::Problem& problem, const FieldFiles& files, const Tuned& tuned) {
  context.check_room_for_array(files.output.path(), problem.extents);
  return (problem.dimensions() == 2 ? run_in<2> : run_in<3>)(context, problem, files, tuned);
}

}  // namespace halocline::drivers
