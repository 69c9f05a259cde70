#include "training.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <halocline/base/statistics.hpp>
#include <halocline/comm/halo.hpp>

#include "checkpoint.hpp"
#include "ring.hpp"
#include "trials.hpp"
#include "workloads/execution.hpp"
#include "workloads/job_clock.hpp"

namespace halocline::drivers::rlnc {
namespace {

using perceptron::Inputs;
using perceptron::Matrix;
using perceptron::Tally;

constexpr double progress_seconds = 5;

Score score_of(const Tally& tally, const std::vector<double>& targets) {
  double errors = 0;
  double squares = 0;
  for (Index row = 0; row < std::ssize(targets); ++row) {
    const double mean = tally.mean(row);
    errors += (mean - targets[row]) * (mean - targets[row]);
    squares += mean * mean;
  }
  const auto rows = static_cast<double>(targets.size());
  const double mean_square = tally.mean_square();
  if (!(mean_square < Tally::most_output)) return {HUGE_VAL, HUGE_VAL};
  return {errors / rows, std::max(mean_square - squares / rows, 0.0)};
}

/// How the loss has grown, or nothing. Predicting the mean has an error of 1. A sound run's curve is not smooth, and
/// its members stray on purpose, so until the last epoch only an explosion counts.
std::string find_growth(const std::vector<CurvePoint>& curve, bool finished) {
  const Score& now = curve.back().train;
  if (std::isinf(now.error)) return "the networks' outputs exploded";
  if (!(now.member_error() < (finished ? 100 : 1e4)))
    return fmt::format("the members' error is {:.3g} times the target's variance", now.member_error());
  if (!finished) return "";
  if (now.error > 1.5) return fmt::format("the error is {:.3g} times the target's variance", now.error);
  const CurvePoint& best = *std::ranges::min_element(curve, {}, [](const CurvePoint& at) { return at.train.error; });
  if (now.error > 2 * best.train.error + 0.05)
    return fmt::format("the error is {:.3g} times that of epoch {}", now.error / best.train.error, best.epoch);
  return "";
}

/// A rank's arc of the ring. Construction is collective.
template <class Space, class Real>
class Arc {
 public:
  Arc(const Space& space, const Communicator& world, const Problem& problem, const Dataset& dataset,
      const Inputs<Real>& train, const Inputs<Real>& test, const Machine* machine)
      : problem_(problem),
        dataset_(dataset),
        grid_(world, deal_learners(problem.learners, world.topology().placement), {.width = problem.order}),
        train_(train),
        test_(test),
        targets_(perceptron::allocate<Real>("targets", 1, train_.rows)),
        outputs_(grid_.template make_field<Real>("halocline::rlnc::outputs", train_.padded_rows(), space)),
        halo_(space, grid_, real_outputs(), {.machine = machine != nullptr ? std::optional(*machine) : std::nullopt}),
        learners_(space, problem.shape, first(), grid_.block().hi[0], problem.batch) {
    std::ranges::transform(dataset.train.targets, targets_.data(), [](double y) { return static_cast<Real>(y); });
  }

  [[nodiscard]] Index first() const { return grid_.block().lo[0]; }
  [[nodiscard]] const Halo& halo() const { return halo_; }
  [[nodiscard]] Index size() const { return learners_.size(); }

  [[nodiscard]] std::vector<perceptron::Weights> weights() const {
    std::vector<perceptron::Weights> all;
    for (Index own = 0; own < size(); ++own) all.push_back(learners_[own].weights());
    return all;
  }

  /// The errors of random weights are the targets themselves. Coupled to those, all learners would overshoot together,
  /// and swing back by a factor of only eta x order an epoch. So each first makes a pass alone.
  void begin() {
    learners_.draw(problem_.seed, train_.rows);
    learners_.adjust(train_, targets_, outputs_, {.rates = problem_.rates_in(1)});
    learners_.predict(train_, outputs_, problem_.order, nullptr);
  }

  /// In place of `begin`. The bootstraps follow from the seed, and the outputs from the weights.
  void resume(const Snapshot& snapshot) {
    learners_.draw(problem_.seed, train_.rows);
    for (Index own = 0; own < size(); ++own) learners_[own].assign(snapshot[own]);
    learners_.predict(train_, outputs_, problem_.order, nullptr);
  }

  /// Exchanges, adjusts, and predicts for the next.
  std::optional<CurvePoint> take_epoch(Index epoch, double decay) {
    halo_.exchange(real_outputs());
    learners_.adjust(train_, targets_, outputs_,
                     {static_cast<int>(problem_.order), problem_.eta, problem_.rates_in(epoch), decay});
    const bool scored = problem_.scores(epoch);
    learners_.predict(train_, outputs_, problem_.order, scored ? &train_tally_ : nullptr);
    if (!scored) return std::nullopt;
    if (test_.rows > 0) learners_.predict(test_, {}, 0, &test_tally_);
    CurvePoint point{epoch, score(train_tally_, dataset_.train)};
    if (test_.rows > 0) point.test = score(test_tally_, dataset_.test);
    return point;
  }

 private:
  /// Without the padding, which need not travel.
  [[nodiscard]] auto real_outputs() const {
    return Kokkos::subview(outputs_, Kokkos::ALL, std::pair<Index, Index>(0, train_.rows));
  }

  Score score(Tally& tally, const Examples& examples) const {
    grid_.communicator().add_up(tally.words());
    return score_of(tally, examples.targets);
  }

  const Problem& problem_;
  const Dataset& dataset_;
  Grid<1> grid_;
  Inputs<Real> train_;
  Inputs<Real> test_;
  Matrix<Real> targets_;
  Matrix<Real> outputs_;  // by learner, with ghosts, and training row
  Halo halo_;
  perceptron::Learners<Space, Real> learners_;
  Tally train_tally_{train_.rows, problem_.learners};
  Tally test_tally_{test_.rows, problem_.learners};
};

/// Notes a point of the curve at each tenth of the epochs, and every few seconds.
class Progress {
 public:
  Progress(const Context& context, Index epochs, double spread) : context_(context), epochs_(epochs), spread_(spread) {}

  void reach(const CurvePoint& point) {
    const Index tenths = 10 * point.epoch / epochs_;
    if (tenths == noted_tenths_ && since_note_.seconds() <= progress_seconds) return;
    const auto mse = [&](const Score& score) { return score.error * spread_ * spread_; };
    context_.note(fmt::format("epoch {} of {}: train MSE {:.5g}{}", point.epoch, epochs_, mse(point.train),
                              point.test ? fmt::format(", test MSE {:.5g}", mse(*point.test)) : ""));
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

template <class Real, class Space>
Training train_on(const Space& space, const Context& context, const Problem& problem, const Dataset& dataset,
                  const Machine* machine) {
  const Stopwatch laying_out;
  const Inputs<Real> train(space, dataset.train.inputs, problem.shape.inputs, true);
  const Inputs<Real> test(space, dataset.test.inputs, problem.shape.inputs, false);
  const double layout_seconds = laying_out.seconds();
  Arc<Space, Real> arc(space, *context.world, problem, dataset, train, test, machine);
  if (context.shows_plans) context.show_plan(arc.halo().describe());

  Checkpoints checkpoints(context, course_of(context, problem, dataset));
  Snapshot snapshot(problem, arc.first(), context.checkpoint_path.empty() ? 0 : arc.size());
  Training training{.curve = curve_in(checkpoints.restore(snapshot.part()), problem, checkpoints.resumed_from()),
                    .first = arc.first(),
                    .resumed_from = checkpoints.resumed_from()};
  Progress progress(context, problem.epochs, dataset.encoding.target.spread);
  const auto take_epochs = [&](Index done, Index count) {
    for (Index epoch = done + 1; epoch <= done + count; ++epoch) {
      const std::optional<CurvePoint> point = arc.take_epoch(epoch, training.decay);
      if (!point) continue;
      training.curve.push_back(*point);
      if (const std::string growth = find_growth(training.curve, epoch == problem.epochs); !growth.empty()) {
        training.failure = fmt::format("the loss grew: in epoch {} {}; lower --learning-rate from {:.3g}, or --eta",
                                       epoch, growth, problem.learning_rate);
        return false;
      }
      progress.reach(*point);
    }
    return true;
  };

  JobClock clock(context);
  training.decay = choose_decay(context, problem, dataset.train);
  training.resumed_from > 0 ? arc.resume(snapshot) : arc.begin();
  checkpoints.run(take_epochs, [&] { return snapshot.take(arc.weights(), training.curve); });
  training.weights = arc.weights();
  training.traffic = arc.halo().traffic();
  training.seconds = layout_seconds + clock.stop() - checkpoints.storing_seconds();
  return training;
}

}  // namespace

Training train(const Context& context, const Problem& problem, const Dataset& dataset, const Machine* machine) {
  return with_space(context.backend, [&](auto space) {
    return with_real(problem.precision,
                     [&](auto real) { return train_on<decltype(real)>(space, context, problem, dataset, machine); });
  });
}

}  // namespace halocline::drivers::rlnc
