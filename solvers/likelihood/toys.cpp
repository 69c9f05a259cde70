#include <algorithm>
#include <cmath>
#include <numeric>

#include <halocline/comm/task_farm.hpp>
#include <halocline/solvers/likelihood/toys.hpp>

namespace halocline {

template <>
struct Codec<likelihood::Toy> {
  using Estimates = Codec<std::vector<likelihood::ToyEstimate>>;

  static void write(const likelihood::Toy& toy, std::string& bytes) {
    Codec<std::string>::write(toy.failure, bytes);
    Estimates::write(toy.estimates, bytes);
  }
  static likelihood::Toy read(std::string_view& bytes) {
    return {Codec<std::string>::read(bytes), Estimates::read(bytes)};
  }
};

namespace likelihood {
namespace {

/// A constraint stands for another measurement, which a repeated experiment would repeat too.
void prepare_parameters(std::vector<Parameter>& parameters, std::uint64_t seed) {
  const Values normals = draw_normals(parameters.size(), seed);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    Parameter& parameter = parameters[i];
    if (!parameter.free()) continue;
    const double truth = parameter.truth.value_or(parameter.start);
    parameter.start = std::clamp(truth, parameter.limits.low, parameter.limits.high);
    if (auto& constraint = parameter.constraint) constraint->mean = truth + constraint->sigma * normals[i];
  }
}

Toy fit_toy(const Truth& truth, std::uint64_t seed, const FitOptions& options) noexcept {
  try {
    Dataset data = truth.draw({}, seed, true);
    prepare_parameters(data.model.parameters, seed);
    Objective objective({}, data);
    const Fit fit = fit_model(objective, options);
    Toy toy{fit.failure};
    for (const Estimate& estimate : fit.estimates) {
      const Interval minos = estimate.minos.value_or(Interval{});
      toy.estimates.push_back({estimate.value, estimate.error.value_or(NAN), minos.down.value_or(NAN),
                               minos.up.value_or(NAN), estimate.at_limit ? 1.0 : 0.0});
    }
    return toy;
  } catch (const std::exception& error) {
    return {error.what()};
  }
}

struct Batch {
  Index first = 0;
  Index count = 0;
};

/// They shrink, so that few are dealt and yet all ranks end together. Each has the same number for each thread.
std::vector<Batch> cut_batches(Index toys, Index ranks, Index threads) {
  constexpr Index most_for_a_thread = 64;  // a rank that asks for more waits while the master is in a batch
  std::vector<Batch> batches;
  for (Index first = 0; first < toys; first += batches.back().count) {
    const Index each = std::clamp<Index>((toys - first) / (4 * ranks * threads), 1, most_for_a_thread);
    batches.push_back({first, std::min(each * threads, toys - first)});
  }
  return batches;
}

/// The mean, with its error, and the standard deviation.
std::pair<Measured, double> moments(const Values& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double deviation = std::sqrt(squares / (count - 1));
  return {{mean, deviation / std::sqrt(count)}, deviation};
}

}  // namespace

std::vector<Toy> fit_toys(const AnySpace& space, const Communicator& world, const Truth& truth, Index count,
                          std::uint64_t seed, FitOptions options) {
  options.starts_near = true;
  options.bins = 0;
  const auto fit_batch = [&](const Batch& batch) {
    std::vector<Toy> toys(batch.count);
    with_space(space, [&]<class Space>(const Space& threads) {
      Kokkos::parallel_for(
          "halocline::likelihood::toys",
          Kokkos::RangePolicy<Space, Kokkos::Schedule<Kokkos::Dynamic>>(threads, 0, batch.count, Kokkos::ChunkSize(1)),
          [&](Index i) { toys[i] = fit_toy(truth, draw_seed(seed, batch.first + i), options); });
      threads.fence();
    });
    return toys;
  };
  const Index threads = with_space(space, [](const auto& own) { return own.concurrency(); });
  const auto outcomes = TaskFarm(world).run(cut_batches(count, world.size(), threads), fit_batch);
  return from_root(world, [&] {
    std::vector<Toy> toys;
    for (const auto& outcome : outcomes) {
      if (!outcome.result) throw Error(outcome.failure);
      toys.insert(toys.end(), outcome.result->begin(), outcome.result->end());
    }
    return toys;
  });
}

ToySummary summarise(const std::vector<Toy>& toys, std::size_t parameter, double truth) {
  ToySummary summary;
  Values offsets;
  Values errors;
  Values pulls;
  Values covered;
  for (const Toy& toy : toys) {
    if (!toy.failure.empty()) continue;
    const auto& [value, error, down, up, at_limit] = toy.estimates[parameter];
    offsets.push_back(value - truth);
    errors.push_back(error);
    pulls.push_back((value - truth) / error);
    const Range interval{value + (std::isnan(down) ? -error : down), value + (std::isnan(up) ? error : up)};
    covered.push_back(interval.holds(truth) ? 1 : 0);
    summary.at_limit += at_limit > 0 ? 1 : 0;
  }
  if (pulls.size() < 2) return summary;
  std::tie(summary.bias, summary.spread) = moments(offsets);
  summary.mean_error = moments(errors).first.value;
  std::tie(summary.pull_mean, summary.pull_width.value) = moments(pulls);
  summary.pull_width.error = summary.pull_width.value / std::sqrt(2 * static_cast<double>(pulls.size() - 1));
  summary.coverage = moments(covered).first;
  return summary;
}

}  // namespace likelihood
}  // namespace halocline
