#include "projections.hpp"

#include <cmath>

#include <halocline/kernels/likelihood/histogram.hpp>

#include "workloads/execution.hpp"

namespace halocline::drivers::mlfit {
namespace {

Json project_one(const Context& context, const Objective& objective, const Values& values, int observable, int bins) {
  const Sample& sample = objective.sample();
  const Range range = objective.model().ranges[observable];
  std::vector<ExactSum> sums =
      with_space(context.backend, [&](auto space) { return histogram(space, sample.own, observable, range, bins); });
  context.world->add_up(sums);

  std::vector<double> edges;
  for (int edge = 0; edge <= bins; ++edge)
    edges.push_back(std::lerp(range.low, range.high, static_cast<double>(edge) / bins));
  std::vector<double> model(bins);
  Json by_species;
  for (std::size_t i = 0; i < sample.file.species.size(); ++i) {
    const likelihood::Species& species = objective.model().species[i];
    const likelihood::Curve curve(species.densities[observable], range, values);
    for (int bin = 0; bin < bins; ++bin) {
      const double expected = species.yield.at(values) * curve.integral({edges[bin], edges[bin + 1]});
      by_species[sample.file.species[i]].push_back(expected);
      model[bin] += expected;
    }
  }

  Json data;
  Json errors;
  Json pulls;
  double chi2 = 0;
  for (std::size_t bin = 0; bin < model.size(); ++bin) {
    const double observed = sums[2 * bin].value();
    const double squares = sums[2 * bin + 1].value();
    // The model's variance, unlike the count's own, does not bias the pulls of sparse bins; but it knows no weights.
    const double variance = sample.own.weighted && squares > 0 ? squares : sample.census.typical_weight() * model[bin];
    const double pull = variance > 0 ? (observed - model[bin]) / std::sqrt(variance) : 0;
    data.push_back(observed);
    errors.push_back(std::sqrt(squares));
    pulls.push_back(pull);
    chi2 += pull * pull;
  }
  return {{"edges", edges},        {"data", data},   {"data_errors", errors}, {"model", model},
          {"species", by_species}, {"pulls", pulls}, {"chi2", chi2}};
}

}  // namespace

Json project(const Context& context, const Objective& objective, const Values& values, int bins) {
  const std::vector<std::string>& names = objective.sample().file.observables;
  Json projections;
  for (int i = 0; i < std::ssize(names); ++i) projections[names[i]] = project_one(context, objective, values, i, bins);
  return projections;
}

}  // namespace halocline::drivers::mlfit
