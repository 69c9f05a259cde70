#include <algorithm>

#include <fmt/format.h>

#include <halocline/base/bytes.hpp>
#include <halocline/base/refusal.hpp>
#include <halocline/base/statistics.hpp>
#include <halocline/comm/halo.hpp>
#include <halocline/solvers/ensemble/schedule.hpp>
#include <halocline/solvers/ensemble/training.hpp>

#include "detail/trials.hpp"

namespace halocline::ensemble {
namespace {

using perceptron::Inputs;
using perceptron::Matrix;
using perceptron::Tally;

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

template <class Space, class Real>
class Arc final : public Trainer {
 public:
  Arc(const Space& space, const Communicator& world, const Problem& problem, const Examples& train,
      const Examples& test, const Machine* machine)
      : space_(space),
        problem_(problem),
        train_rows_(train),
        test_rows_(test),
        train_(space, train.inputs, problem.shape.inputs, true),
        test_(space, test.inputs, problem.shape.inputs, false),
        training_{.layout_seconds = since_start_.seconds()},
        grid_(world, deal_learners(problem.learners, world.topology().placement), {.width = problem.order}),
        targets_(perceptron::allocate<Real>("targets", 1, train_.rows)),
        outputs_(grid_.template make_field<Real>("halocline::ensemble::outputs", train_.padded_rows(), space)),
        halo_(space, grid_, real_outputs(), {.machine = machine != nullptr ? std::optional(*machine) : std::nullopt}),
        learners_(space, problem.shape, grid_.block().lo[0], grid_.block().hi[0], problem.batch) {
    std::ranges::transform(train.targets, targets_.data(), [](double y) { return static_cast<Real>(y); });
    training_.first = grid_.block().lo[0];
  }

  /// The errors of random weights are the targets themselves. Coupled to those, all learners would overshoot together,
  /// and swing back by a factor of only eta x order an epoch. So each first makes a pass alone.
  void start(std::span<const double> weights, std::vector<CurvePoint> curve) override {
    training_.decay = choose_decay(space_, grid_.communicator(), problem_, train_rows_);
    training_.curve = std::move(curve);
    learners_.draw(problem_.seed, train_.rows);
    if (weights.empty()) learners_.adjust(train_, targets_, outputs_, {.rates = problem_.rates_in(1)});
    const Index each = problem_.shape.weight_count();
    for (Index own = 0; own < learners_.size() && !weights.empty(); ++own)
      learners_[own].assign(weights.subspan(own * each, each));
    learners_.predict(train_, outputs_, problem_.order, nullptr);
  }

  /// Each exchanges, adjusts, and predicts for the next.
  bool take_epochs(Index done, Index count, const std::function<void(const CurvePoint&)>& reached) override {
    for (Index epoch = done + 1; epoch <= done + count; ++epoch) {
      halo_.exchange(real_outputs());
      learners_.adjust(train_, targets_, outputs_,
                       {static_cast<int>(problem_.order), problem_.eta, problem_.rates_in(epoch), training_.decay});
      const bool scored = problem_.scores(epoch);
      learners_.predict(train_, outputs_, problem_.order, scored ? &train_tally_ : nullptr);
      if (!scored) continue;

      if (test_.rows > 0) learners_.predict(test_, {}, 0, &test_tally_);
      CurvePoint& point = training_.curve.emplace_back(CurvePoint{epoch, score(train_tally_, train_rows_)});
      if (test_.rows > 0) point.test = score(test_tally_, test_rows_);
      if (const std::string growth = find_growth(training_.curve, epoch == problem_.epochs); !growth.empty()) {
        training_.failure = fmt::format("the loss grew: in epoch {} {}", epoch, growth);
        return false;
      }
      if (reached) reached(point);
    }
    return true;
  }

  [[nodiscard]] Training training() const override {
    Training now = training_;
    for (Index own = 0; own < learners_.size(); ++own) now.weights.push_back(learners_[own].weights());
    now.traffic = halo_.traffic();
    return now;
  }

  [[nodiscard]] std::string describe() const override { return halo_.describe(); }

 private:
  /// Without the padding, which need not travel.
  [[nodiscard]] auto real_outputs() const {
    return Kokkos::subview(outputs_, Kokkos::ALL, std::pair<Index, Index>(0, train_.rows));
  }

  Score score(Tally& tally, const Examples& examples) const {
    grid_.communicator().add_up(tally.words());
    return score_of(tally, examples.targets);
  }

  Space space_;
  Problem problem_;
  const Examples& train_rows_;
  const Examples& test_rows_;
  Stopwatch since_start_;
  Inputs<Real> train_;
  Inputs<Real> test_;
  Training training_;
  Grid<1> grid_;
  Matrix<Real> targets_;
  Matrix<Real> outputs_;  // by learner, with ghosts, and training row
  Halo halo_;
  perceptron::Learners<Space, Real> learners_;
  Tally train_tally_{train_.rows, problem_.learners};
  Tally test_tally_{test_.rows, problem_.learners};
};

}  // namespace

std::unique_ptr<Trainer> make_trainer(const AnySpace& space, const Communicator& world, const Problem& problem,
                                      const Examples& train, const Examples& test, const Machine* machine) {
  refuse_if(problem.order < 0 || problem.learners <= 2 * problem.order ||
                !(problem.eta * static_cast<double>(problem.order) < 1),
            "a ring of order {} needs more than {} learners and eta x order below 1; it has {} and eta = {}",
            problem.order, 2 * problem.order, problem.learners, problem.eta);
  refuse_if(std::min({problem.epochs, problem.batch, problem.score_every, Index{problem.shape.hidden}}) < 1,
            "epochs, batch, score_every and the hidden units must each be at least 1");
  return with_space(space, [&]<class Space>(const Space& own) {
    return with_real(problem.precision, [&]<class Real>(Real) -> std::unique_ptr<Trainer> {
      return std::make_unique<Arc<Space, Real>>(own, world, problem, train, test, machine);
    });
  });
}

std::vector<perceptron::Weights> gather_learners(const Communicator& world, const Problem& problem,
                                                 const Training& training, bool wants) {
  const Decomposition ring = deal_learners(problem.learners, world.topology().placement);
  std::string own;
  for (const perceptron::Weights& weights : training.weights) own += bytes_of(std::span(weights));
  std::vector<perceptron::Weights> all(wants ? problem.learners : 0);
  const std::size_t each = problem.shape.weight_count() * sizeof(double);
  for (int rank = 0; rank < world.size(); ++rank) {
    const std::string theirs = world.broadcast(rank == world.rank() ? own : "", rank);
    for (std::size_t i = 0; i < theirs.size() / each && wants; ++i)
      all[ring.block_of(rank).lo[0] + i] = from_bytes<double>(theirs.substr(i * each, each));
  }
  return all;
}

}  // namespace halocline::ensemble
