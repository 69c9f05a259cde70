#pragma once

// NLL = the sum of the yields - the sum over events of w ln F, where F is the sum of yield times density.

#include <functional>
#include <memory>
#include <optional>

#include <halocline/kernels/likelihood/events.hpp>
#include <halocline/kernels/likelihood/model.hpp>
#include <halocline/mpi_models/exact_sum.hpp>

namespace halocline::likelihood {

/// What a pass over the events is to find.
struct Request {
  int order = 0;        ///< Of the derivatives of NLL, up to 2.
  bool scores = false;  ///< With order 1: also the sum of w^2 s s^T, where s is the gradient of ln F.
};

struct Evaluation {
  Taylor nll;
  double nll_remainder = 0;    ///< What rounding took from its value.
  std::vector<double> scores;  ///< By pair_index, if asked for.
  Index events = 0;
  /// Those whose F is not a positive, finite, normal number. If there are any, the rest means nothing.
  Index bad_events = 0;

  void set_nll(ExactSum total) {
    nll.value = total.value();
    nll_remainder = (total += -nll.value).value();
  }
};

/// About how many arithmetic operations a pass takes for each event.
double pass_cost(const Model& model, const Request& request);
/// The same for making a Likelihood.
double setup_cost(const Model& model);
/// How many sums a pass shares between ranks.
int pass_sums(const Model& model, const Request& request);
/// How many doubles a Likelihood keeps for each event, besides the event itself.
int cached_columns(const Model& model);

/// Replaces each of this rank's sums by the total over all ranks.
using AddUp = std::function<void(std::span<ExactSum>)>;

/// The likelihood of a rank's events. Its bits do not depend on how blocks are dealt to ranks and threads.
class Likelihood {
 public:
  /// Only allocates. The first evaluation computes the densities that have no parameter, once and for all.
  template <class Space>
  Likelihood(const Space& space, const Model& model, const Events& events);
  ~Likelihood();

  /// find_undefined must find nothing at these values. `space` is as concurrent as it was at construction.
  template <class Space>
  Evaluation evaluate(const Space& space, const Values& values, const Request& request, const AddUp& add_up);

  /// This rank's first bad event in the last evaluation.
  [[nodiscard]] std::optional<Index> first_bad_event() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace halocline::likelihood
