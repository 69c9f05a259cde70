#include "rlnc/training.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <halocline/comm/halo.hpp>
#include <halocline/mpi_models/detail/statistics.hpp>

#include "rlnc/ring.hpp"
#include "support/execution.hpp"
#include "support/job_clock.hpp"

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
  [[nodiscard]] const auto& learners() const { return learners_; }

  /// The errors of random weights are the targets themselves. Coupled to those, all learners would overshoot together,
  /// and swing back by a factor of only eta x order an epoch. So each first makes a pass alone.
  void begin() {
    learners_.draw(problem_.seed, train_.rows);
    learners_.adjust(train_, targets_, outputs_, {.rates = problem_.rates_in(1)});
    learners_.predict(train_, outputs_, problem_.order, nullptr);
  }

  /// Exchanges, adjusts, and predicts for the next.
  std::optional<CurvePoint> take_epoch(Index epoch) {
    halo_.exchange(real_outputs());
    learners_.adjust(train_, targets_, outputs_,
                     {static_cast<int>(problem_.order), problem_.eta, problem_.rates_in(epoch)});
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

std::string progress_line(const CurvePoint& point, Index epochs, double spread) {
  const auto mse = [spread](const Score& score) { return score.error * spread * spread; };
  return fmt::format("epoch {} of {}: train MSE {:.5g}{}", point.epoch, epochs, mse(point.train),
                     point.test ? fmt::format(", test MSE {:.5g}", mse(*point.test)) : "");
}

template <class Real, class Space>
Training train_on(const Space& space, const Context& context, const Problem& problem, const Dataset& dataset,
                  const Machine* machine) {
  const detail::Stopwatch laying_out;
  const Inputs<Real> train(space, dataset.train.inputs, problem.shape.inputs, true);
  const Inputs<Real> test(space, dataset.test.inputs, problem.shape.inputs, false);
  const double layout_seconds = laying_out.seconds();
  Arc<Space, Real> arc(space, *context.world, problem, dataset, train, test, machine);
  if (context.shows_plans) context.show_plan(arc.halo().describe());

  JobClock clock(context);
  arc.begin();

  Training training{.first = arc.first()};
  Index noted_tenths = 0;
  detail::Stopwatch since_note;
  for (Index epoch = 1; epoch <= problem.epochs && training.failure.empty(); ++epoch) {
    const std::optional<CurvePoint> point = arc.take_epoch(epoch);
    if (!point) continue;
    training.curve.push_back(*point);
    if (const std::string growth = find_growth(training.curve, epoch == problem.epochs); !growth.empty()) {
      training.failure = fmt::format("the loss grew: in epoch {} {}; lower --learning-rate from {:.3g}, or --eta",
                                     epoch, growth, problem.learning_rate);
    } else if (10 * epoch / problem.epochs > noted_tenths || since_note.seconds() > progress_seconds) {
      context.note(progress_line(*point, problem.epochs, dataset.encoding.target.spread));
      noted_tenths = 10 * epoch / problem.epochs;
      since_note = {};
    }
  }
  for (Index own = 0; own < arc.learners().size(); ++own) training.weights.push_back(arc.learners()[own].weights());
  training.traffic = arc.halo().traffic();
  training.seconds = layout_seconds + clock.stop();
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
