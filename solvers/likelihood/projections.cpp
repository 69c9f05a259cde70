#include <cmath>

#include <halocline/kernels/likelihood/sampling.hpp>
#include <halocline/solvers/likelihood/objective.hpp>

namespace halocline::likelihood {
namespace {

/// With its edges, and for each bin the sum of the weights and then that of their squares.
std::pair<Values, std::vector<ExactSum>> bin_sample(const Team& team, const Sample& sample, int observable, Range range,
                                                    int bins) {
  if (const std::optional<Histogram>& given = sample.histogram) {
    std::vector<ExactSum> sums(2 * given->bins(observable));
    for (Index bin = 0; bin < given->size(); ++bin) {
      const Index index = given->indices(bin)[observable];
      for (const Index at : {2 * index, 2 * index + 1}) sums[at] += given->counts[bin];
    }
    return {given->edges[observable], sums};
  }
  std::vector<ExactSum> sums =
      team.on_threads([&](auto space) { return histogram(space, sample.own, observable, range, bins); });
  team.add_up(sums);
  Values edges;
  for (int edge = 0; edge <= bins; ++edge)
    edges.push_back(std::lerp(range.low, range.high, static_cast<double>(edge) / bins));
  return {edges, sums};
}

Projection project_one(const Team& team, const SampleModel& model, const Sample& sample, const Values& quantities,
                       int observable, int bins) {
  const Range range = model.indexed.ranges[observable];
  const auto [edges, sums] = bin_sample(team, sample, observable, range, bins);
  Projection result{
      .name = model.qualified(model.observables[observable]), .edges = edges, .model = Values(edges.size() - 1)};
  for (const Species& species : model.indexed.species) {
    const Curve curve(species.densities[observable], range, quantities);
    Values& expected = result.species.emplace_back(model.species[result.species.size()], Values{}).second;
    for (std::size_t bin = 0; bin < result.model.size(); ++bin) {
      expected.push_back(species.yield.at(quantities) * curve.integral({edges[bin], edges[bin + 1]}));
      result.model[bin] += expected[bin];
    }
  }

  const double typical_weight = sample.own.weighted ? sample.census.typical_weight() : 1;
  for (std::size_t bin = 0; const double expected : result.model) {
    const double observed = result.data.emplace_back(sums[bin++].value());
    const double squares = sums[bin++].value();
    // The model's variance, unlike the count's own, does not bias the pulls of sparse bins; but it knows no weights.
    const double variance = sample.own.weighted && squares > 0 ? squares : typical_weight * expected;
    const double pull = result.pulls.emplace_back(variance > 0 ? (observed - expected) / std::sqrt(variance) : 0);
    result.data_errors.push_back(std::sqrt(squares));
    result.chi2 += pull * pull;
  }
  return result;
}

}  // namespace

std::vector<Projection> project(const Objective& objective, const Values& values, int bins) {
  std::vector<Projection> all;
  for (auto sample = objective.data().samples.begin(); const SampleModel& model : objective.models()) {
    for (int observable = 0; observable < std::ssize(model.observables); ++observable)
      all.push_back(
          project_one(objective.team(), model, *sample, values_of(model.quantities, values), observable, bins));
    ++sample;
  }
  return all;
}

}  // namespace halocline::likelihood
