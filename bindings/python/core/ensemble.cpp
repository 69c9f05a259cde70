#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <halocline/solvers/ensemble/ensemble.hpp>

#include "views.hpp"

namespace halocline::python {
namespace {

using ensemble::Ensemble;

Ensemble train_ensemble(const Communicator& communicator, const Strided<const double>& x,
                        const Strided<const double>& y, const ensemble::Problem& problem) {
  return on_threads(communicator, [&](const AnySpace& space, const Communicator& ranks) {
    return ensemble::train(space, ranks, view_of<AnyMatrix<const double>>(x),
                           view_of<ensemble::AnyVector::const_type>(y), problem);
  });
}

void make_problem(ensemble::Problem* problem, Index learners, int hidden, Index order, double eta, Index epochs,
                  Index batch, std::optional<double> learning_rate, std::optional<double> decay, bool twice,
                  Index seed) {
  new (problem) ensemble::Problem{.shape = {.hidden = hidden},
                                  .learners = learners,
                                  .order = order,
                                  .eta = eta,
                                  .epochs = epochs,
                                  .batch = batch,
                                  .learning_rate = learning_rate.value_or(ensemble::usual_learning_rate(batch)),
                                  .precision = twice ? ensemble::Precision::twice : ensemble::Precision::single,
                                  .seed = seed,
                                  .decay = decay};
}

/// For pickle: the features with the target last, whether the precision is double, the hidden units and the weights.
using Pickled = std::tuple<std::vector<std::tuple<double, double, bool>>, bool, int, std::vector<perceptron::Weights>>;

Pickled pickled(const Ensemble& self) {
  std::vector<ensemble::Feature> features = self.encoding.features;
  features.push_back(self.encoding.target);
  Pickled state{{}, self.precision == ensemble::Precision::twice, self.shape.hidden, self.learners};
  for (const ensemble::Feature& one : features) std::get<0>(state).emplace_back(one.mean, one.spread, one.marks_gaps);
  return state;
}

void unpickle(Ensemble* self, const Pickled& state) {
  const auto& [features, twice, hidden, learners] = state;
  refuse_if(features.size() < 2 || learners.empty(), "this pickled ensemble is empty");
  ensemble::Encoding encoding;
  for (const auto& [mean, spread, marks_gaps] : features)
    encoding.features.push_back({"", mean, spread, {}, marks_gaps});
  encoding.target = encoding.features.back();
  encoding.features.pop_back();
  const perceptron::Shape shape{encoding.inputs(), hidden};
  for (const perceptron::Weights& weights : learners)
    refuse_if(std::ssize(weights) != shape.weight_count(), "this pickled ensemble's weights do not fit its shape");
  new (self) Ensemble{encoding, twice ? ensemble::Precision::twice : ensemble::Precision::single, shape, learners};
}

}  // namespace

void bind_ensemble(nb::module_& module) {
  nb::class_<ensemble::Problem>(module, "Training")
      .def("__init__", make_problem, "learners"_a, "hidden"_a, "order"_a, "eta"_a, "epochs"_a, "batch"_a,
           "learning_rate"_a.none(), "decay"_a.none(), "twice"_a, "seed"_a);
  nb::class_<Ensemble>(module, "Ensemble")
      .def("__getstate__", pickled)
      .def("__setstate__", unpickle)
      .def("predict", [](const Ensemble& self, const Strided<const double>& x, const Strided<double>& y,
                         const Strided<double>& spread) {
        on_threads(guest::alone(), [&](const AnySpace& space, const Communicator& /*ranks*/) {
          self.predict(space, view_of<AnyMatrix<const double>>(x), view_of<ensemble::AnyVector>(y),
                       view_of<ensemble::AnyVector>(spread));
        });
      });
  module.def("train", train_ensemble);
}

}  // namespace halocline::python
