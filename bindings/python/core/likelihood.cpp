#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <halocline/solvers/likelihood/fit.hpp>

#include "views.hpp"

namespace halocline::python {
namespace {

using likelihood::NamedModel;
using Pair = std::pair<double, double>;

void add_parameter(NamedModel& model, const std::string& name, double start, const Pair& limits,
                   const std::optional<Pair>& constraint, bool per_event, bool fixed) {
  likelihood::Parameter parameter{
      .name = name, .start = start, .limits = {limits.first, limits.second}, .per_event = per_event, .fixed = fixed};
  if (constraint) parameter.constraint = {constraint->first, constraint->second};
  model.add_parameter(parameter);
}

nb::dict fit_events(const Communicator& communicator, const NamedModel& model, const Strided<const double>& events,
                    const std::vector<std::string>& minos) {
  const likelihood::Fit fit = on_threads(communicator, [&](const AnySpace& space, const Communicator& ranks) {
    return likelihood::fit(space, ranks, model, view_of<AnyMatrix<const double>>(events), {.minos = minos});
  });
  nb::dict values;
  nb::dict errors;
  nb::dict intervals;
  for (const auto& [name, value, error, at_limit, interval] : fit.estimates) {
    values[name.c_str()] = value;
    if (error) errors[name.c_str()] = *error;
    if (interval) intervals[name.c_str()] = nb::make_tuple(interval->down, interval->up);
  }
  std::vector<double> covariance;
  for (int i = 0; i < std::ssize(fit.estimates) && !fit.covariance.empty(); ++i) {
    for (int j = 0; j < std::ssize(fit.estimates); ++j)
      covariance.push_back(fit.covariance[likelihood::pair_index(std::max(i, j), std::min(i, j))]);
  }
  nb::dict all;
  all["failure"] = fit.failure;
  all["nll"] = fit.nll;
  all["values"] = values;
  all["errors"] = errors;
  all["minos"] = intervals;
  all["covariance"] = to_numpy(std::move(covariance));
  all["warnings"] = fit.warnings;
  return all;
}

}  // namespace

void bind_likelihood(nb::module_& module) {
  nb::class_<NamedModel>(module, "Model")
      .def(nb::init<>())
      .def_ro("observables", &NamedModel::observables)
      .def("add_observable", [](NamedModel& self, const std::string& name,
                                const Pair& range) { self.add_observable(name, {range.first, range.second}); })
      .def("add_parameter", add_parameter, "name"_a, "start"_a, "limits"_a, "constraint"_a.none(), "per_event"_a,
           "fixed"_a)
      .def("add_species", [](NamedModel& self, const std::string& name, const std::string& yield,
                             const std::vector<std::string>& densities) {
        self.add_species(name, yield, {densities.begin(), densities.end()});
      });
  module.def("fit", fit_events);
}

}  // namespace halocline::python
