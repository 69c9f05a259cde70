#pragma once

// NLL = the sum of the yields - the sum over bins of n ln(m / size), where m is the model's integral over the bin. So
// it nears that of the events as the bins shrink.

#include <vector>

#include <halocline/kernels/likelihood/likelihood.hpp>

namespace halocline::likelihood {

/// Counts in bins that fill the observables' ranges.
struct Histogram {
  std::vector<Values> edges;  ///< By observable, rising.
  Values counts{};            ///< The last observable's bins run fastest.

  [[nodiscard]] Index bins(std::size_t observable) const { return std::ssize(edges[observable]) - 1; }
  [[nodiscard]] Index size() const;
  /// Along each observable, of the bin with this place among the counts.
  [[nodiscard]] std::vector<Index> indices(Index bin) const;
};

/// Every rank has the whole histogram, and takes the blocks of bins that `deal` gives it, which changes no bit.
/// `events` and `bad_events` count bins; an empty one is bad only if m is negative. A score counts n times.
template <class Space>
Evaluation evaluate_bins(const Space& space, const Model& model, const Histogram& histogram, const Deal& deal,
                         const Values& values, const Request& request, const AddUp& add_up);

/// m for each bin.
Values expected_counts(const Model& model, const Histogram& histogram, const Values& values);

}  // namespace halocline::likelihood
