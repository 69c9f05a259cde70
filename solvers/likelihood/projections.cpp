#include <cmath>

#include <halocline/kernels/likelihood/sampling.hpp>
#include <halocline/solvers/likelihood/objective.hpp>

namespace halocline::likelihood {

Projection project(const Objective& objective, const Values& values, int observable, int bins) {
  const Sample& sample = objective.sample();
  const Range range = objective.model().ranges[observable];
  std::vector<ExactSum> sums =
      with_space(objective.space(), [&](auto space) { return histogram(space, sample.own, observable, range, bins); });
  objective.world().add_up(sums);

  Projection result{.model = Values(bins)};
  for (int edge = 0; edge <= bins; ++edge)
    result.edges.push_back(std::lerp(range.low, range.high, static_cast<double>(edge) / bins));
  for (const Species& species : objective.model().species) {
    const Curve curve(species.densities[observable], range, values);
    Values& expected = result.species.emplace_back();
    for (int bin = 0; bin < bins; ++bin) {
      expected.push_back(species.yield.at(values) * curve.integral({result.edges[bin], result.edges[bin + 1]}));
      result.model[bin] += expected[bin];
    }
  }

  for (std::size_t bin = 0; const double expected : result.model) {
    const double observed = result.data.emplace_back(sums[bin++].value());
    const double squares = sums[bin++].value();
    // The model's variance, unlike the count's own, does not bias the pulls of sparse bins; but it knows no weights.
    const double variance = sample.own.weighted && squares > 0 ? squares : sample.census.typical_weight() * expected;
    const double pull = result.pulls.emplace_back(variance > 0 ? (observed - expected) / std::sqrt(variance) : 0);
    result.data_errors.push_back(std::sqrt(squares));
    result.chi2 += pull * pull;
  }
  return result;
}

}  // namespace halocline::likelihood
