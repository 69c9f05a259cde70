#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <halocline/solvers/likelihood/fit.hpp>

#ifdef HALOCLINE_HAS_MODEL_TEXT
#include <halocline/solvers/likelihood/model_text.hpp>
#endif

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

/// Rows; or edges and counts.
using GivenSample = std::variant<Strided<const double>, std::pair<std::vector<likelihood::Values>, likelihood::Values>>;

nb::dict projection_dict(likelihood::Projection one) {
  nb::dict species;
  for (auto& [name, part] : one.species) species[name.c_str()] = to_numpy(std::move(part));
  nb::dict all;
  for (const auto& [name, values] : {std::pair("edges", &one.edges),
                                     {"data", &one.data},
                                     {"data_errors", &one.data_errors},
                                     {"model", &one.model},
                                     {"pulls", &one.pulls}})
    all[name] = to_numpy(std::move(*values));
  all["species"] = species;
  all["chi2"] = one.chi2;
  return all;
}

nb::dict fit_samples(const Communicator& communicator, const NamedModel& model, const std::vector<GivenSample>& given,
                     const std::vector<std::string>& minos, Index bins) {
  const likelihood::Fit fit = on_threads(communicator, [&](const AnySpace& space, const Communicator& ranks) {
    std::vector<likelihood::Observed> samples;
    for (const GivenSample& sample : given) {
      if (const auto* const binned = std::get_if<1>(&sample)) {
        samples.emplace_back(likelihood::Histogram{binned->first, binned->second});
      } else {
        samples.emplace_back(view_of<AnyMatrix<const double>>(std::get<0>(sample)));
      }
    }
    return likelihood::fit(space, ranks, model, samples, {.minos = minos, .bins = bins});
  });
  nb::dict projections;
  for (const likelihood::Projection& one : fit.projections) projections[one.name.c_str()] = projection_dict(one);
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
  all["projections"] = projections;
  return all;
}

}  // namespace

void bind_likelihood(nb::module_& module) {
  nb::class_<NamedModel>(module, "Model")
      .def(nb::init<>())
      .def_prop_ro("observables",
                   [](const NamedModel& self) {
                     self.check_complete();
                     nb::dict by_sample;
                     for (const auto& sample : self.samples) by_sample[sample.name.c_str()] = sample.observables;
                     return by_sample;
                   })
      .def("add_sample", [](NamedModel& self, const std::string& name) { self.add_sample(name); })
      .def("add_observable", [](NamedModel& self, const std::string& name,
                                const Pair& range) { self.add_observable(name, {range.first, range.second}); })
      .def("add_parameter", add_parameter, "name"_a, "start"_a, "limits"_a, "constraint"_a.none(), "per_event"_a,
           "fixed"_a)
      .def("add_species", [](NamedModel& self, const std::string& name, const std::string& yield,
                             const std::vector<std::string>& densities) {
        self.add_species(name, yield, {densities.begin(), densities.end()});
      });
  module.def("fit", fit_samples);
#ifdef HALOCLINE_HAS_MODEL_TEXT
  module.def("parse_model",
             [](const std::string& text, const std::string& path) { return likelihood::parse_model(text, path); });
#endif
}

}  // namespace halocline::python
