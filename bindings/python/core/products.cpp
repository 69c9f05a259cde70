#include <halocline/solvers/products/multiply.hpp>

#include "views.hpp"

namespace halocline::python {

void bind_products(nb::module_& module) {
  const auto multiply = [](const Communicator& communicator, const Strided<const double>& a,
                           const Strided<const double>& b, const Strided<double>& c) {
    on_threads(communicator, [&](const AnySpace& space, const Communicator& ranks) {
      products::multiply(space, ranks, view_of<AnyMatrix<const double>>(a), view_of<AnyMatrix<const double>>(b),
                         view_of<AnyMatrix<double>>(c));
    });
  };
  module.def("multiply", multiply, "communicator"_a, "a"_a, "b"_a, "c"_a.noconvert());
}

}  // namespace halocline::python
