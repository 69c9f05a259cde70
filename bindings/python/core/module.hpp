#pragma once

// What the parts of halocline._core share. halocline/_core.pyi has its interface.

#include <exception>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <halocline/comm/any_array.hpp>
#include <halocline/comm/communicator.hpp>

namespace halocline::python {

namespace nb = nanobind;
using namespace nb::literals;  // NOLINT(google-build-using-namespace)

/// For calls that wait for other ranks, or compute for long.
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

void import_numpy();
void bind_cells(nb::module_& module);
void bind_halo(nb::module_& module);
void bind_files(nb::module_& module);
void bind_models(nb::module_& module);
void bind_stencils(nb::module_& module);
void bind_products(nb::module_& module);
void bind_likelihood(nb::module_& module);
void bind_ensemble(nb::module_& module);

/// Collective. Calls `convert` with the interpreter locked, and has all ranks refuse what one has got wrong.
template <class Convert>
void convert_together(const Communicator& communicator, const Convert& convert) {
  std::exception_ptr failure;
  try {
    convert();
  } catch (const Error&) {
    failure = std::current_exception();
  }
  const nb::gil_scoped_release unlocked;
  communicator.agree([&] {
    if (failure) std::rethrow_exception(failure);
  });
}

/// A NumPy array that takes over the values.
template <class T>
nb::object to_numpy(std::vector<T> values) {
  auto* const kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept, [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  return nb::cast(nb::ndarray<nb::numpy, T>(kept->data(), {kept->size()}, owner));
}

}  // namespace halocline::python
