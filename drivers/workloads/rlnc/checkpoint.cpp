#include "checkpoint.hpp"

#include <algorithm>

#include <halocline/kernels/checksum.hpp>

#include "report.hpp"
#include "workloads/options.hpp"

namespace halocline::drivers::rlnc {
namespace {

constexpr std::size_t numbers_a_point = 4;

}  // namespace

Checkpoints::Course course_of(const Context& context, const Problem& problem, const Dataset& dataset) {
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

std::vector<CurvePoint> curve_in(std::span<const double> history, const Problem& problem, Index epochs) {
  const Index points = epochs == problem.epochs ? problem.scored_epochs() : epochs / problem.score_every;
  refuse_if(history.size() != points * numbers_a_point, "the checkpoint's curve does not fit its epoch");
  std::vector<CurvePoint> curve;
  for (Index point = 1; point <= points; ++point, history = history.subspan(numbers_a_point)) {
    curve.push_back({std::min(point * problem.score_every, epochs), {history[0], history[1]}});
    if (problem.test_rows > 0) curve.back().test = {history[2], history[3]};
  }
  return curve;
}

Snapshot::Snapshot(const Problem& problem, Index first, Index count)
    : rows_{{first, 0, 0}, {first + count, problem.shape.weight_count(), 1}}, weights_(rows_.cells()) {}

ArrayPart Snapshot::part() {
  return {.data = weights_.data(), .strides = {rows_.extent(1), 1, 0}, .origin = rows_.lo, .box = rows_};
}

std::span<const double> Snapshot::operator[](Index own) const {
  return std::span(weights_).subspan(own * rows_.extent(1), rows_.extent(1));
}

Checkpoints::State Snapshot::take(const std::vector<perceptron::Weights>& learners,
                                  const std::vector<CurvePoint>& curve) {
  auto next = weights_.begin();
  for (const perceptron::Weights& weights : learners) next = std::ranges::copy(weights, next).out;
  Checkpoints::State state{part()};
  for (const CurvePoint& point : curve) {
    const Score test = point.test.value_or(Score{});
    state.history.insert(state.history.end(), {point.train.error, point.train.ambiguity, test.error, test.ambiguity});
  }
  return state;
}

}  // namespace halocline::drivers::rlnc
