#include "trials.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include <halocline/kernels/perceptron/ensemble.hpp>

namespace halocline::ensemble {
namespace {

constexpr Index folds = 5;
constexpr Index ring_learners = 4;
constexpr Index ample_rows_a_weight = 16;
constexpr std::array decays{0.0, 8.0, 60.0};
/// Errors within this ratio are a tie: another seed changes them as much.
constexpr double tie = 1.03;

/// The rows of one fold, or all others.
Examples part_of(const Examples& all, Index fold, bool inside) {
  const Index inputs = std::ssize(all.inputs) / std::ssize(all.targets);
  Examples part;
  for (Index row = 0; row < std::ssize(all.targets); ++row) {
    if ((row % folds == fold) != inside) continue;
    part.inputs.insert(part.inputs.end(), all.inputs.begin() + row * inputs, all.inputs.begin() + (row + 1) * inputs);
    part.targets.push_back(all.targets[row]);
  }
  return part;
}

/// Trains a whole ring on this rank, from learner `first` on, and returns its errors on the test rows.
template <class Real, class Space>
std::vector<double> train_ring(const Space& space, const Problem& problem, Index first, const Examples& train,
                               const Examples& test) {
  const Index size = problem.learners;
  const perceptron::Inputs<Real> inputs(space, train.inputs, problem.shape.inputs, true);
  const auto targets = perceptron::allocate<Real>("targets", 1, inputs.rows);
  std::ranges::transform(train.targets, targets.data(), [](double y) { return static_cast<Real>(y); });
  const auto outputs = perceptron::allocate<Real>("outputs", size + 2, inputs.padded_rows());
  const auto copy_row = [&](Index from, Index to) { std::copy_n(&outputs(from, 0), inputs.rows, &outputs(to, 0)); };

  perceptron::Learners<Space, Real> learners(space, problem.shape, first, first + size, problem.batch);
  learners.draw(problem.seed, inputs.rows);
  learners.adjust(inputs, targets, outputs, {.rates = problem.rates_in(1)});
  for (Index epoch = 1; epoch <= problem.epochs; ++epoch) {
    learners.predict(inputs, outputs, 1, nullptr);
    copy_row(size, 0);
    copy_row(1, size + 1);
    learners.adjust(inputs, targets, outputs,
                    {static_cast<int>(problem.order), problem.eta, problem.rates_in(epoch), problem.decay.value_or(0)});
  }

  learners.predict(perceptron::Inputs<Real>(space, test.inputs, problem.shape.inputs, false), outputs, 0, nullptr);
  std::vector<double> errors;
  for (Index row = 0; row < problem.test_rows; ++row) {
    double sum = 0;
    for (Index learner = 0; learner < size; ++learner) sum += outputs(learner, row);
    errors.push_back(sum / static_cast<double>(size) - test.targets[row]);
  }
  return errors;
}

/// The sum of squared errors on the trial's fold that the whole ensemble would have. Two independent rings show what
/// is common to all learners, and what more of them would average out.
double run_trial(const AnySpace& any_space, const Problem& problem, Index trial, const Examples& rows) {
  const Problem ring = trial_problem(problem, trial);
  const Examples train = part_of(rows, trial % folds, false);
  const Examples test = part_of(rows, trial % folds, true);
  const auto errors_from = [&](Index first) {
    return with_space(any_space, [&](auto space) {
      return with_real(ring.precision,
                       [&](auto real) { return train_ring<decltype(real)>(space, ring, first, train, test); });
    });
  };
  const std::vector<double> a = errors_from(0);
  const std::vector<double> b = errors_from(ring.learners);
  const double left = static_cast<double>(ring.learners) / static_cast<double>(problem.learners);
  double sum = 0;
  for (std::size_t row = 0; row < a.size(); ++row) sum += a[row] * b[row] + left * std::pow(a[row] - b[row], 2) / 2;
  return std::isfinite(sum) ? sum : HUGE_VAL;
}

}  // namespace

Index trial_count(const Problem& problem) {
  const bool needed = !problem.decay && problem.train_rows >= folds &&
                      problem.train_rows < ample_rows_a_weight * problem.shape.weight_count();
  return needed ? folds * std::ssize(decays) : 0;
}

Index trials_of_rank(const Problem& problem, int rank, int ranks) {
  return (trial_count(problem) + ranks - 1 - rank) / ranks;
}

Problem trial_problem(const Problem& problem, Index trial) {
  Problem small = problem;
  small.test_rows = divide_up(problem.train_rows - trial % folds, folds);
  small.train_rows -= small.test_rows;
  small.batch = std::min(problem.batch, small.train_rows);
  small.learners = std::min(problem.learners, ring_learners);
  small.order = std::min<Index>(problem.order, 1);
  small.eta = problem.eta * static_cast<double>(problem.order);
  small.decay = decays[trial / folds];
  return small;
}

double choose_decay(const AnySpace& space, const Communicator& world, const Problem& problem, const Examples& rows) {
  if (trial_count(problem) == 0) return problem.decay.value_or(0);
  std::vector<std::uint64_t> errors(trial_count(problem));  // their bits; only one rank has each
  for (Index trial = world.rank(); trial < std::ssize(errors); trial += world.size())
    errors[trial] = std::bit_cast<std::uint64_t>(run_trial(space, problem, trial, rows));
  world.add_up(errors);
  std::array<double, decays.size()> totals{};
  for (std::size_t trial = 0; trial < errors.size(); ++trial)
    totals[trial / folds] += std::bit_cast<double>(errors[trial]);
  // No decay unless it clearly helps; but then the strongest that does about best.
  const auto does_best = [least = std::ranges::min(totals)](double total) {
    return total <= std::max(least, tie * least);
  };
  if (does_best(totals[0])) return decays[0];
  return decays[std::ranges::find_if(totals.rbegin(), totals.rend(), does_best).base() - totals.begin() - 1];
}

}  // namespace halocline::ensemble
