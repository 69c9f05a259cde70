#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/comm/codec.hpp>
#include <halocline/solvers/ensemble/ensemble.hpp>
#include <halocline/solvers/ensemble/training.hpp>

namespace halocline::ensemble {
namespace {

/// Keeps a wild value in a new table within single precision. It saturates a unit all the same.
constexpr double max_input = 1e12;

std::vector<double> encode(const Encoding& encoding, const AnyMatrix<const double>& x) {
  refuse_if(x.extent(1) != encoding.features.size(), "the ensemble takes {} column(s), not {}",
            encoding.features.size(), x.extent(1));
  std::vector<double> inputs(x.extent(0) * encoding.inputs());
  double* next = inputs.data();
  for (std::size_t row = 0; row < x.extent(0); ++row) {
    for (std::size_t column = 0; const Feature& feature : encoding.features) {
      if (std::isinf(x(row, column))) reject("x({}, {}) is {}", row, column, x(row, column));
      feature.encode(x(row, column++), std::exchange(next, next + feature.inputs()));
    }
  }
  return inputs;
}

/// By column, with the target last, on every rank.
std::vector<std::vector<double>> share_columns(const Communicator& world, const AnyMatrix<const double>& x,
                                               const AnyVector::const_type& y) {
  return from_root(world, [&] {
    refuse_if(x.extent(0) != y.size() || x.size() == 0, "cannot learn {} target(s) from {} row(s) of {} column(s)",
              y.size(), x.extent(0), x.extent(1));
    std::vector<std::vector<double>> columns(x.extent(1) + 1);
    for (std::size_t column = 0; column < columns.size(); ++column) {
      for (std::size_t row = 0; row < y.size(); ++row) {
        const double value = column < x.extent(1) ? x(row, column) : y(row);
        refuse_if(std::isinf(value), "row {} has the value {}", row, value);
        if (!std::isnan(y(row))) columns[column].push_back(value);
      }
    }
    refuse_if(columns[0].empty(), "no row has a target");
    return columns;
  });
}

}  // namespace

double Feature::standardised(double value) const { return std::clamp((value - mean) / spread, -max_input, max_input); }

void Feature::encode(double value, double* inputs) const {
  inputs[0] = std::isnan(value) ? 0 : standardised(value);
  if (marks_gaps) inputs[1] = std::isnan(value) ? 1 : 0;
}

Feature feature_of(const std::string& name, std::span<const double> with_gaps) {
  std::vector<double> values;
  std::ranges::remove_copy_if(with_gaps, std::back_inserter(values), [](double value) { return std::isnan(value); });
  if (values.empty()) return {name, 0, std::numeric_limits<double>::max()};
  const bool marks_gaps = values.size() < with_gaps.size();
  const auto rows = static_cast<double>(values.size());
  const auto [least, most] = std::ranges::minmax(values);
  if (least == most) return {name, least, std::numeric_limits<double>::max(), {}, marks_gaps};  // so any value is 0
  const int exponent = std::ilogb(std::max(-least, most));  // so that no square overflows or vanishes
  ExactSum sum;
  for (const double value : values) sum += std::ldexp(value, -exponent);
  const double mean = sum.value() / rows;
  ExactSum squares;
  for (const double value : values) squares += std::pow(std::ldexp(value, -exponent) - mean, 2);
  const double spread = std::ldexp(std::sqrt(squares.value() / rows), exponent);
  return {name, std::ldexp(mean, exponent), std::max(spread, std::numeric_limits<double>::min()), {}, marks_gaps};
}

int Encoding::inputs() const {
  int count = 0;
  for (const Feature& feature : features) count += feature.inputs();
  return count;
}

Predictions Ensemble::predict(const AnySpace& space, std::span<const double> inputs) const {
  constexpr Index most_rows = 4096;  // at a time, since each member's outputs are kept
  const Index members = std::ssize(learners);
  Predictions predictions;
  with_space(space, [&]<class Space>(const Space& own) {
    with_real(precision, [&]<class Real>(Real) {
      perceptron::Learners<Space, Real> all(own, shape, 0, members);
      for (Index i = 0; i < members; ++i) all[i].assign(learners[i]);
      while (!inputs.empty()) {
        const std::span some = inputs.first(std::min(std::ssize(inputs), most_rows * shape.inputs));
        inputs = inputs.subspan(some.size());
        const perceptron::Inputs<Real> rows(own, some, shape.inputs, false);
        const auto outputs = perceptron::allocate<Real>("outputs", members, rows.padded_rows());
        perceptron::Tally tally(rows.rows, members);
        all.predict(rows, outputs, 0, &tally);
        for (Index row = 0; row < rows.rows; ++row) {
          const double mean = tally.mean(row);
          double squares = 0;
          for (Index i = 0; i < members; ++i) squares += (outputs(i, row) - mean) * (outputs(i, row) - mean);
          predictions.means.push_back(encoding.target.mean + encoding.target.spread * mean);
          predictions.spreads.push_back(encoding.target.spread * std::sqrt(squares / static_cast<double>(members)));
        }
      }
    });
  });
  return predictions;
}

void Ensemble::predict(const AnySpace& space, const AnyMatrix<const double>& x, const AnyVector& y,
                       const AnyVector& spread) const {
  refuse_if(x.extent(0) != y.size() || (spread.size() > 0 && spread.size() != y.size()),
            "{} row(s) cannot give {} prediction(s) and {} spread(s)", x.extent(0), y.size(), spread.size());
  const auto [means, spreads] = predict(space, encode(encoding, x));
  for (std::size_t row = 0; row < y.size(); ++row) y(row) = means[row];
  for (std::size_t row = 0; row < spread.size(); ++row) spread(row) = spreads[row];
}

Ensemble train(const AnySpace& space, const Communicator& world, const AnyMatrix<const double>& x,
               const AnyVector::const_type& y, Problem problem) {
  const std::vector<std::vector<double>> columns = share_columns(world, x, y);
  const std::vector<double>& targets = columns.back();
  Encoding encoding{.target = feature_of("y", targets)};
  if (std::ranges::min(targets) == std::ranges::max(targets)) encoding.target.spread = 0;  // so that is all it predicts
  for (const std::vector<double>& column : std::span(columns).first(columns.size() - 1))
    encoding.features.push_back(feature_of(fmt::format("x{}", encoding.features.size()), column));
  Examples rows{.inputs = std::vector<double>(targets.size() * encoding.inputs())};
  double* next = rows.inputs.data();
  for (std::size_t row = 0; row < targets.size(); ++row) {
    for (std::size_t i = 0; const Feature& feature : encoding.features)
      feature.encode(columns[i++][row], std::exchange(next, next + feature.inputs()));
    rows.targets.push_back(encoding.target.spread > 0 ? encoding.target.standardised(targets[row]) : 0);
  }

  problem.train_rows = std::ssize(rows.targets);
  problem.test_rows = 0;
  problem.shape.inputs = encoding.inputs();
  const Index batch = std::exchange(problem.batch, std::min(problem.batch, problem.train_rows));
  problem.learning_rate *= usual_learning_rate(problem.batch) / usual_learning_rate(batch);
  const Examples none;
  const auto trainer = make_trainer(space, world, problem, rows, none);
  trainer->start();
  if (!trainer->take_epochs(0, problem.epochs)) throw AgreedError(trainer->training().failure);
  return {encoding, problem.precision, problem.shape, gather_learners(world, problem, trainer->training(), true)};
}

}  // namespace halocline::ensemble
