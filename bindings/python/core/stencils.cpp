// Heat and waves.

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <halocline/solvers/heat/solver.hpp>
#include <halocline/solvers/wave/solver.hpp>

#include "views.hpp"

namespace halocline::python {
namespace {

template <int Dim>
void diffuse_in(const AnyGrid& grid, const Strided<double>& u, Index steps, double rate) {
  on_threads(grid.communicator(), [&](const AnySpace& space, const Communicator& ranks) {
    heat::AnyField<Dim> field;
    ranks.agree([&] { field = view_of<heat::AnyField<Dim>>(u); });
    heat::diffuse<Dim>(space, ranks, grid.decomposition(), field, grid.padded_block(), steps, rate);
  });
}

void diffuse(const AnyGrid& grid, const Strided<double>& u, Index steps, double rate) {
  refuse_if(grid.dimensions() < 2, "heat takes a grid of 2 or 3 dimensions");
  (grid.dimensions() == 2 ? diffuse_in<2> : diffuse_in<3>)(grid, u, steps, rate);
}

nb::tuple propagate(const AnyGrid& grid, const Strided<const float>& speeds, const Strided<float>& u, Index steps,
                    int order, double spacing, std::optional<double> time_step, std::optional<double> frequency,
                    const std::vector<Point>& sources, const std::vector<Point>& receivers) {
  wave::Record record = on_threads(grid.communicator(), [&](const AnySpace& space, const Communicator& ranks) {
    return wave::propagate(space, ranks, grid.decomposition(), view_of<wave::AnyBlock<const float>>(speeds),
                           view_of<wave::AnyBlock<float>>(u), steps, order,
                           {spacing, time_step, frequency, sources, receivers});
  });
  return nb::make_tuple(to_numpy(std::move(record.traces)), record.survey.time_step, record.survey.frequency);
}

}  // namespace

void bind_stencils(nb::module_& module) {
  module.def("diffuse", diffuse, "grid"_a, "u"_a.noconvert(), "steps"_a, "rate"_a);
  module.def("propagate", propagate, "grid"_a, "speeds"_a, "u"_a.noconvert(), "steps"_a, "order"_a, "spacing"_a,
             "time_step"_a.none(), "frequency"_a.none(), "sources"_a, "receivers"_a);
}

}  // namespace halocline::python
