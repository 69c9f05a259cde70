#include <cfloat>
#include <cmath>

#include <halocline/kernels/likelihood/binned.hpp>

#include "detail/blocks.hpp"

namespace halocline::likelihood {
namespace {

/// A species is a product over the observables, so each density is integrated only along its own.
class BinIntegrals {
 public:
  BinIntegrals(const Model& model, const Histogram& histogram, const Values& values, int order)
      : zero_(Operand{}.at(values, order)) {
    for (const Species& species : model.species) {
      std::vector<std::vector<Taylor>>& factors = species_.emplace_back();
      for (std::size_t axis = 0; axis < model.ranges.size(); ++axis) {
        const Values& edges = histogram.edges[axis];
        std::vector<Taylor>& by_bin = factors.emplace_back(histogram.bins(axis), zero_);
        for (const Term& term : species.densities[axis]) {
          Taylor coefficient = term.coefficient(model.ranges[axis], values, order);
          if (axis == 0) coefficient = coefficient * species.yield.at(values, order);
          for (std::size_t bin = 0; bin < by_bin.size(); ++bin)
            by_bin[bin] += coefficient * term.integral(model.ranges[axis], {edges[bin], edges[bin + 1]}, values, order);
        }
      }
    }
  }

  [[nodiscard]] Taylor at(const std::vector<Index>& indices) const {
    Taylor sum = zero_;
    for (const auto& factors : species_) {
      Taylor product = factors[0][indices[0]];
      for (std::size_t axis = 1; axis < indices.size(); ++axis) product = product * factors[axis][indices[axis]];
      sum += product;
    }
    return sum;
  }

 private:
  Taylor zero_;
  std::vector<std::vector<std::vector<Taylor>>> species_;  // by species, observable and bin
};

/// One thread's part of a pass.
struct BinSums {
  enum Sum : std::uint8_t { logs, bins, bad_bins, first_derivative };

  std::vector<ExactSum> all;  ///< Those, and then the gradient, the Hessian and the scores.

  void add(double count, double size, const Taylor& expected, bool scores) {
    all[bins] += 1;
    if (!(expected.value >= (count > 0 ? DBL_MIN : 0) && expected.value <= DBL_MAX)) {
      all[bad_bins] += 1;
      return;
    }
    if (count == 0) return;
    const Taylor log = compose(1 / expected.value * expected, std::log(expected.value / size), 1, -1);
    all[logs] += -count * log.value;
    auto next = all.begin() + first_derivative;
    for (const double derivative : log.gradient) *next++ += -count * derivative;
    for (const double derivative : log.hessian) *next++ += -count * derivative;
    for (std::size_t i = 0; i < log.gradient.size() && scores; ++i) {
      for (std::size_t j = 0; j <= i; ++j) *next++ += count * log.gradient[i] * log.gradient[j];
    }
  }
};

}  // namespace

Index Histogram::size() const {
  Index product = 1;
  for (std::size_t axis = 0; axis < edges.size(); ++axis) product *= bins(axis);
  return product;
}

std::vector<Index> Histogram::indices(Index bin) const {
  std::vector<Index> all(edges.size());
  for (std::size_t axis = edges.size(); axis-- > 0; bin /= bins(axis)) all[axis] = bin % bins(axis);
  return all;
}

template <class Space>
Evaluation evaluate_bins(const Space& space, const Model& model, const Histogram& histogram, const Deal& deal,
                         const Values& values, const Request& request, const AddUp& add_up) {
  const BinIntegrals integrals(model, histogram, values, request.order);
  Evaluation result{.nll = Operand{}.at(values, request.order),
                    .scores = Values(request.scores ? pair_count(model.parameters) : 0)};
  Taylor& nll = result.nll;
  std::vector<ExactSum> sums(BinSums::first_derivative + nll.gradient.size() + nll.hessian.size() +
                             result.scores.size());
  std::vector<BinSums> workers(space.concurrency(), {sums});
  const Index own = deal.share(histogram.size());
  for_each_tile("halocline::likelihood::evaluate_bins", space, own, [&](int worker, Index tile) {
    for (Index local = tile * tile_events; local < std::min((tile + 1) * tile_events, own); ++local) {
      const Index bin = deal.global(local);
      const std::vector<Index> indices = histogram.indices(bin);
      double size = 1;
      for (std::size_t axis = 0; axis < indices.size(); ++axis)
        size *= histogram.edges[axis][indices[axis] + 1] - histogram.edges[axis][indices[axis]];
      workers[worker].add(histogram.counts[bin], size, integrals.at(indices), request.scores);
    }
  });
  for (const BinSums& worker : workers) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += worker.all[i];
  }
  add_up(sums);

  result.events = static_cast<Index>(sums[BinSums::bins].value());
  result.bad_events = static_cast<Index>(sums[BinSums::bad_bins].value());
  auto next = sums.begin() + BinSums::first_derivative;
  for (Values* numbers : {&nll.gradient, &nll.hessian, &result.scores}) {
    for (double& number : *numbers) number = (next++)->value();
  }
  ExactSum& total = sums[BinSums::logs];
  for (const Species& species : model.species) {
    nll += species.yield.at(values, request.order);
    total += species.yield.at(values);
  }
  result.set_nll(total);
  return result;
}

Values expected_counts(const Model& model, const Histogram& histogram, const Values& values) {
  const BinIntegrals integrals(model, histogram, values, 0);
  Values counts;
  for (Index bin = 0; bin < histogram.size(); ++bin) counts.push_back(integrals.at(histogram.indices(bin)).value);
  return counts;
}

#define HALOCLINE_INSTANTIATE(Space)                                                                          \
  template Evaluation evaluate_bins(const Space&, const Model&, const Histogram&, const Deal&, const Values&, \
                                    const Request&, const AddUp&);
HALOCLINE_FOR_EACH_SPACE_AND_THREAD(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

}  // namespace halocline::likelihood
