#include <cmath>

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
  std::vector<double> inputs;
  for (std::size_t row = 0; row < x.extent(0); ++row) {
    for (std::size_t column = 0; const Feature& feature : encoding.features) {
      if (!std::isfinite(x(row, column))) reject("x({}, {}) is {}", row, column, x(row, column));
      inputs.push_back(feature.standardised(x(row, column++)));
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
        if (!std::isfinite(columns[column].emplace_back(column < x.extent(1) ? x(row, column) : y(row))))
          reject("row {} has the value {}", row, columns[column].back());
      }
    }
    return columns;
  });
}

}  // namespace

double Feature::standardised(double value) const { return std::clamp((value - mean) / spread, -max_input, max_input); }

Feature feature_of(const std::string& name, std::span<const double> values) {
  const auto rows = static_cast<double>(values.size());
  const auto [least, most] = std::ranges::minmax(values);
  const int exponent = std::ilogb(std::max(-least, most));  // so that no square overflows or vanishes
  ExactSum sum;
  for (const double value : values) sum += std::ldexp(value, -exponent);
  const double mean = sum.value() / rows;
  ExactSum squares;
  for (const double value : values) squares += std::pow(std::ldexp(value, -exponent) - mean, 2);
  const double spread = std::ldexp(std::sqrt(squares.value() / rows), exponent);
  return {name, std::ldexp(mean, exponent), std::max(spread, std::numeric_limits<double>::min())};
}

int Encoding::inputs() const {
  int count = 0;
  for (const Feature& feature : features) count += feature.inputs();
  return count;
}

std::vector<double> Ensemble::predict(const AnySpace& space, std::span<const double> inputs) const {
  perceptron::Tally tally(std::ssize(inputs) / shape.inputs, std::ssize(learners));
  with_space(space, [&]<class Space>(const Space& own) {
    with_real(precision, [&]<class Real>(Real) {
      perceptron::Learners<Space, Real> all(own, shape, 0, std::ssize(learners));
      for (Index i = 0; i < all.size(); ++i) all[i].assign(learners[i]);
      all.predict(perceptron::Inputs<Real>(own, inputs, shape.inputs, false), {}, 0, &tally);
    });
  });
  std::vector<double> predictions(inputs.size() / shape.inputs);
  for (Index row = 0; double& value : predictions)
    value = encoding.target.mean + encoding.target.spread * tally.mean(row++);
  return predictions;
}

void Ensemble::predict(const AnySpace& space, const AnyMatrix<const double>& x, const AnyVector& y) const {
  refuse_if(x.extent(0) != y.size(), "{} row(s) cannot give {} prediction(s)", x.extent(0), y.size());
  for (std::size_t row = 0; const double value : predict(space, encode(encoding, x))) y(row++) = value;
}

Ensemble train(const AnySpace& space, const Communicator& world, const AnyMatrix<const double>& x,
               const AnyVector::const_type& y, Problem problem) {
  const auto varies = [](const std::vector<double>& values) {
    return std::ranges::min(values) < std::ranges::max(values);
  };
  const std::vector<std::vector<double>> columns = share_columns(world, x, y);
  refuse_if(!varies(columns.back()), "the target is the same in every row, so there is nothing to learn");
  Encoding encoding{.target = feature_of("y", columns.back())};
  for (const std::vector<double>& column : std::span(columns).first(columns.size() - 1)) {
    const std::string name = fmt::format("x{}", encoding.features.size());
    encoding.features.push_back(varies(column) ? feature_of(name, column) : Feature{name, column[0]});
  }
  Examples rows;
  for (std::size_t row = 0; row < columns[0].size(); ++row) {
    for (std::size_t i = 0; const Feature& feature : encoding.features)
      rows.inputs.push_back(feature.standardised(columns[i++][row]));
    rows.targets.push_back(encoding.target.standardised(columns.back()[row]));
  }

  problem.train_rows = std::ssize(rows.targets);
  problem.test_rows = 0;
  problem.shape.inputs = encoding.inputs();
  problem.batch = std::min(problem.batch, problem.train_rows);
  const Examples none;
  const auto trainer = make_trainer(space, world, problem, rows, none);
  trainer->start();
  if (!trainer->take_epochs(0, problem.epochs)) throw AgreedError(trainer->training().failure);
  return {encoding, problem.precision, problem.shape, gather_learners(world, problem, trainer->training(), true)};
}

}  // namespace halocline::ensemble
