#include "run.hpp"

#include <ranges>

#include <fmt/format.h>

#include <halocline/base/statistics.hpp>
#include <halocline/kernels/checksum.hpp>
#include <halocline/solvers/ensemble/schedule.hpp>

#include "workloads/checkpoints.hpp"
#include "workloads/execution.hpp"
#include "workloads/job_clock.hpp"

// In a checkpoint, the array has a row of weights for each learner, and the history is the curve.

namespace halocline::drivers::rlnc {
namespace {

using ensemble::CurvePoint;
using ensemble::Score;

constexpr std::size_t numbers_a_point = 4;
constexpr double progress_seconds = 5;

Checkpoints::Course course_of(const Context& context, const ensemble::Problem& problem, const Dataset& dataset) {
  Checksum rows;
  for (const Examples* examples : {&dataset.train, &dataset.test}) {
    if (context.checkpoint_path.empty()) break;
    rows.add(examples->inputs);
    rows.add(examples->targets);
  }
  Json job{{"workload", "rlnc"}};
  job.update(settings_of(problem));
  job.update({{"score_every", problem.score_every}, {"data", "rows of checksum " + format_checksum(rows.bits)}});
  return {job, {problem.learners, problem.shape.weight_count()}, "epoch", problem.epochs};
}

/// The points up to that epoch. Throws InputError if the history has others.
std::vector<CurvePoint> curve_in(std::span<const double> history, const ensemble::Problem& problem, Index epochs) {
  const Index points = epochs == problem.epochs ? problem.scored_epochs() : epochs / problem.score_every;
  refuse_if(history.size() != points * numbers_a_point, "the checkpoint's curve does not fit its epoch");
  std::vector<CurvePoint> curve;
  for (Index point = 1; point <= points; ++point, history = history.subspan(numbers_a_point)) {
    curve.push_back({std::min(point * problem.score_every, epochs), {history[0], history[1]}});
    if (problem.test_rows > 0) curve.back().test = {history[2], history[3]};
  }
  return curve;
}

std::vector<double> history_of(const std::vector<CurvePoint>& curve) {
  std::vector<double> history;
  for (const CurvePoint& point : curve) {
    const Score test = point.test.value_or(Score{});
    history.insert(history.end(), {point.train.error, point.train.ambiguity, test.error, test.ambiguity});
  }
  return history;
}

/// Notes a point of the curve at each tenth of the epochs, and every few seconds.
class Progress {
 public:
  Progress(const Context& context, Index epochs, double spread) : context_(context), epochs_(epochs), spread_(spread) {}

  void reach(const CurvePoint& point) {
    const Index tenths = 10 * point.epoch / epochs_;
    if (tenths == noted_tenths_ && since_note_.seconds() <= progress_seconds) return;
    const auto mse = [&](const Score& score) { return score.error * spread_ * spread_; };
    context_.note("epoch {} of {}: train MSE {:.5g}{}", point.epoch, epochs_, mse(point.train),
                  point.test ? fmt::format(", test MSE {:.5g}", mse(*point.test)) : "");
    noted_tenths_ = tenths;
    since_note_ = {};
  }

 private:
  const Context& context_;
  Index epochs_;
  double spread_;
  Index noted_tenths_ = 0;
  Stopwatch since_note_;
};

}  // namespace

ensemble::Training run_training(const Context& context, ensemble::Problem problem, bool score_every_given,
                                const Dataset& dataset, const Machine* machine, Outcome& outcome) {
  const Communicator& world = *context.world;
  Checkpoints::Course course = course_of(context, problem, dataset);
  if (!score_every_given) course.inherited = {"score_every"};
  Checkpoints checkpoints(context, course);
  problem.score_every = checkpoints.job()["score_every"];
  const auto trainer = make_trainer(space_of(context.backend), world, problem, dataset.train, dataset.test, machine);
  if (context.shows_plans) context.show_plan(trainer->describe());

  Box own = ensemble::deal_learners(problem.learners, world.topology().placement).block_of(world.rank());
  own.hi[1] = problem.shape.weight_count();
  std::vector<double> weights(context.checkpoint_path.empty() ? 0 : own.cells());
  const ArrayPart part{.data = weights.data(), .strides = {own.extent(1), 1, 0}, .origin = own.lo, .box = own};
  outcome.resumed_from = checkpoints.resumed_from();
  const std::vector<CurvePoint> curve = curve_in(checkpoints.restore(part), problem, outcome.resumed_from);
  const auto state = [&] {
    const ensemble::Training now = trainer->training();
    std::ranges::copy(now.weights | std::views::join, weights.begin());
    return Checkpoints::State{part, history_of(now.curve)};
  };

  Progress progress(context, problem.epochs, dataset.encoding.target.spread);
  JobClock clock(context);
  trainer->start(outcome.resumed_from > 0 ? weights : std::span<const double>(), curve);
  const auto note = [&](const CurvePoint& point) { progress.reach(point); };
  checkpoints.run([&](Index done, Index count) { return trainer->take_epochs(done, count, note); }, state);
  ensemble::Training training = trainer->training();
  outcome.seconds = training.layout_seconds + clock.stop() - checkpoints.storing_seconds();
  if (!training.failure.empty())
    training.failure += fmt::format("; lower --learning-rate from {:.3g}, or --eta", problem.learning_rate);
  return training;
}

}  // namespace halocline::drivers::rlnc
