#include "module.hpp"

#include <cstring>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <halocline/base/refusal.hpp>
#include <halocline/comm/guest.hpp>
#include <halocline/comm/runtime.hpp>

namespace halocline::python {
namespace {

PyObject* error_type = nullptr;
PyObject* input_error_type = nullptr;
bool ends_mpi = true;

/// A message may quote any bytes of a user's file.
void raise_as(PyObject* type, const char* message) {
  const auto text = nb::steal(PyUnicode_DecodeUTF8(message, static_cast<Py_ssize_t>(std::strlen(message)), "replace"));
  PyErr_SetObject(type, text.ptr());
}

void bind_errors(nb::module_& module) {
  error_type =
      PyErr_NewExceptionWithDoc("halocline.Error", "Something failed while running.", PyExc_RuntimeError, nullptr);
  input_error_type =
      PyErr_NewExceptionWithDoc("halocline.InputError", "An argument or a file is wrong.",
                                nb::make_tuple(nb::handle(error_type), nb::handle(PyExc_ValueError)).ptr(), nullptr);
  module.attr("Error") = nb::handle(error_type);
  module.attr("InputError") = nb::handle(input_error_type);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const InputError& error) {
      raise_as(input_error_type, error.what());
    } catch (const Error& error) {
      raise_as(error_type, error.what());
    }
  });
}

void bind_ranks(nb::module_& module) {
  nb::class_<Communicator>(module, "Communicator", "A group of ranks, with a message space of its own.")
      .def_prop_ro("rank", &Communicator::rank)
      .def_prop_ro("size", &Communicator::size)
      .def_prop_ro("nodes", [](const Communicator& self) { return self.topology().nodes.size(); })
      .def("barrier", &Communicator::barrier, Unlocked())
      .def("__repr__", [](const Communicator& self) {
        return nb::str("<halocline.Communicator: rank {} of {}>").format(self.rank(), self.size());
      });
  module.def(
      "agree",
      [](const Communicator& ranks, const std::string& complaint) {
        ranks.agree([&] { refuse_if(!complaint.empty(), complaint); });
      },
      Unlocked());
  module.def("world", guest::world, Unlocked());
  module.def("alone", guest::alone, Unlocked());
  module.def("of_fortran", guest::of_fortran, Unlocked());
  module.def("mpi_library_name", mpi_library_name);
  module.def("launched_ranks", launched_ranks);
  module.def("keep_mpi_running", [] { ends_mpi = false; });
  Py_AtExit([] {  // by when the plans are gone
    if (ends_mpi) guest::leave();
  });
}

}  // namespace

NB_MODULE(_core, module) {       // NOLINT(modernize-avoid-c-arrays)
  nb::set_leak_warnings(false);  // a notebook's history keeps objects to the end
  module.attr("version") = HALOCLINE_VERSION;
  import_numpy();
  bind_errors(module);
  bind_ranks(module);
  bind_cells(module);
  bind_halo(module);
  bind_files(module);
  bind_models(module);
  bind_stencils(module);
#ifdef HALOCLINE_HAS_PRODUCTS
  bind_products(module);
#endif
#ifdef HALOCLINE_HAS_LIKELIHOOD
  bind_likelihood(module);
#endif
#ifdef HALOCLINE_HAS_ENSEMBLE
  bind_ensemble(module);
#endif
}

}  // namespace halocline::python
