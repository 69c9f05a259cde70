#include <nanobind/stl/optional.h>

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
                  Index batch, double learning_rate, std::optional<double> decay, bool twice, Index seed) {
  new (problem) ensemble::Problem{.shape = {.hidden = hidden},
                                  .learners = learners,
                                  .order = order,
                                  .eta = eta,
                                  .epochs = epochs,
                                  .batch = batch,
                                  .learning_rate = learning_rate,
                                  .precision = twice ? ensemble::Precision::twice : ensemble::Precision::single,
                                  .seed = seed,
                                  .decay = decay};
}

}  // namespace

void bind_ensemble(nb::module_& module) {
  nb::class_<ensemble::Problem>(module, "Training")
      .def("__init__", make_problem, "learners"_a, "hidden"_a, "order"_a, "eta"_a, "epochs"_a, "batch"_a,
           "learning_rate"_a, "decay"_a.none(), "twice"_a, "seed"_a);
  nb::class_<Ensemble>(module, "Ensemble")
      .def("predict", [](const Ensemble& self, const Communicator& trained_on, const Strided<const double>& x,
                         const Strided<double>& y) {
        on_threads(trained_on, [&](const AnySpace& space, const Communicator& /*ranks*/) {
          self.predict(space, view_of<AnyMatrix<const double>>(x), view_of<ensemble::AnyVector>(y));
        });
      });
  module.def("train", train_ensemble);
}

}  // namespace halocline::python
