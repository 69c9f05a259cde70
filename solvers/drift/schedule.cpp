#include <cmath>
#include <numeric>

#include <halocline/kernels/perceptron/random.hpp>
#include <halocline/solvers/drift/training.hpp>

namespace halocline::drift {
namespace {

constexpr const char* training_kind = "farm";
constexpr double working_set_bytes = 8192;  // it stays in the first cache

/// Of the logarithm of all networks' epochs, between one drift or shape of network and another.
constexpr double epochs_deviation = 1;

/// Its unit is a weight and a row in one epoch. Rows go in tiles, of 16 with the widest vectors, of which a part costs
/// as much as a whole.
double units_per_epoch(perceptron::Shape shape) {
  return static_cast<double>(shape.weight_count() * perceptron::round_up(shape.inputs, 16));
}

/// Lognormal, as fitted to the generated drift with the default options. Over four seeds, its networks take 19,300,
/// 32,000, 46,500 and 76,300 epochs on average to reach 1e-3, 1e-4, 1e-5 and 1e-7, which this line meets within 5 %.
/// Their coefficient of variation gives a sigma of 1.1 to 1.2.
std::vector<double> assumed_epochs(const Problem& problem, const Level& level) {
  constexpr double sigma = 1.1;
  constexpr double mean_per_decade = 13500;
  const double decades = std::max(-std::log10(level.sse) - 1.6, 0.05);
  std::vector<double> epochs;
  for (Index task = 0; task < problem.drift.tasks(); ++task) {
    const double spread = std::exp(sigma * perceptron::normal_draw(problem.seed, task) - sigma * sigma / 2);
    epochs.push_back(std::min(mean_per_decade * decades * spread, static_cast<double>(problem.epochs)));
  }
  return epochs;
}

std::vector<double> expected_epochs(const Problem& problem, const Level& level) {
  std::vector<double> epochs = level.costs_are_epochs ? level.costs : assumed_epochs(problem, level);
  if (const double costs = std::reduce(level.costs.begin(), level.costs.end()); costs > 0) {
    const double scale = std::reduce(epochs.begin(), epochs.end()) / costs;
    std::ranges::transform(level.costs, epochs.begin(),
                           [&](double cost) { return std::min(scale * cost, static_cast<double>(problem.epochs)); });
  }
  return epochs;
}

/// A level's pilot, if it has one, and its farm.
void append_farms(const Problem& problem, const Level& level, int ranks, std::vector<Schedule>& farms) {
  const perceptron::Shape shape = shape_of(problem);
  const std::int64_t fresh_bytes = sizeof(Network::State) + sizeof(std::size_t);
  const std::int64_t trained_bytes = fresh_bytes + shape.weight_count() * std::int64_t{sizeof(double)};
  FarmLoad load{training_kind, expected_epochs(problem, level), working_set_bytes, fresh_bytes, trained_bytes};
  for (double& units : load.units) units *= units_per_epoch(shape);
  if (problem.needs_pilot(level)) {
    FarmLoad pilot = load;
    for (std::size_t task = 0; task < load.units.size(); ++task) {
      pilot.units[task] =
          std::min(load.units[task], static_cast<double>(problem.pilot_epochs) * units_per_epoch(shape));
      load.units[task] -= pilot.units[task];
    }
    farms.push_back(farm_schedule(pilot, ranks, problem.options(FarmPolicy::dynamic)));
    load.task_bytes = trained_bytes;
  }
  farms.push_back(farm_schedule(load, ranks, problem.options(problem.policy, load.units)));
}

}  // namespace

Schedule make_schedule(const Problem& problem, int ranks) {
  std::vector<Schedule> farms;
  Schedule all{.ranks = ranks};
  for (const Level& level : problem.levels) {
    append_farms(problem, level, ranks, farms);
    if (level.sse > 0 && !level.costs_are_epochs) {
      const std::vector<double> assumed = expected_epochs(problem, level);
      const double epochs = std::reduce(assumed.begin(), assumed.end());
      const auto most_epochs = static_cast<double>(problem.epochs * problem.drift.tasks());
      all.doubts = {
          {"the networks need about as many epochs as those of generated drift do; --costs takes the "
           "JSON of an earlier run with the same --sse",
           epochs_deviation, std::min(epochs_deviation, std::log(most_epochs / epochs) / range_deviations)}};
    }
  }
  for (const Schedule& farm : farms) all.total_work += farm.total_work;
  all.program_of = [farms = std::move(farms)](int rank) {
    Program program;
    for (const Schedule& farm : farms) std::ranges::move(farm.program_of(rank), std::back_inserter(program));
    return program;
  };
  return all;
}

Calibration make_calibration() {
  constexpr perceptron::Shape shape{9, 5};
  constexpr Index epochs = 1024;
  return [=](const CostTimer& time) {
    std::vector<double> table(static_cast<std::size_t>(shape.inputs) * shape.inputs);
    for (Index i = 0; double& value : table) value = perceptron::normal_draw(0, i++);
    time(training_kind, working_set_bytes, epochs * units_per_epoch(shape), [&] {
      perceptron::Progress progress{.rate = 1e-4};
      perceptron::Fitting(shape, table, std::span(table).first(shape.inputs), initial_weights(shape, 0, 0))
          .train(0, epochs, progress, [] {});
    });
  };
}

}  // namespace halocline::drift
