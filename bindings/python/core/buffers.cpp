#include "buffers.hpp"

// The buffer protocol would add a third to a small step.
#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

#include <halocline/base/refusal.hpp>

namespace halocline::python {
namespace {

/// Records, dates, and numbers in the other byte order are only bytes.
ScalarType type_in(PyArrayObject* array) {
  const char kind = PyArray_DESCR(array)->kind;
  const bool known =
      (kind == 'f' || kind == 'i' || kind == 'u' || kind == 'c' || kind == 'b') && PyArray_ISNOTSWAPPED(array);
  refuse_if(!known && PyDataType_REFCHK(PyArray_DESCR(array)), "an array of Python's objects cannot leave its process");
  return {known ? static_cast<ScalarType::Kind>(kind) : ScalarType::Kind::opaque,
          static_cast<int>(PyArray_ITEMSIZE(array))};
}

}  // namespace

void import_numpy() {
  if (_import_array() < 0) throw nb::python_error();
}

void Buffers::add(nb::handle field, Access access) {
  const std::size_t number = held_.size() + 1;
  const Field* const marked =
      !PyArray_Check(field.ptr()) && nb::isinstance<Field>(field) ? nb::inst_ptr<Field>(field) : nullptr;
  PyObject* const object = marked != nullptr ? marked->array.ptr() : field.ptr();
  if (!PyArray_Check(object)) reject("field {} must be a NumPy array, not a {}", number, Py_TYPE(object)->tp_name);
  auto* const given = reinterpret_cast<PyArrayObject*>(object);
  if (access == Access::write && !PyArray_ISWRITEABLE(given)) reject("field {} is read-only", number);
  const int rank = PyArray_NDIM(given);
  if (rank < 1 || rank > AnyArray::max_rank || PyArray_ITEMSIZE(given) < 1) {
    reject("field {} has {} indices and items of {} bytes; an array has 1 to {} indices", number, rank,
           PyArray_ITEMSIZE(given), AnyArray::max_rank);
  }

  if (arrays_.size() < number) arrays_.emplace_back();
  StepArray& array = arrays_[number - 1];
  array.data = PyArray_DATA(given);
  array.type = type_in(given);
  array.rank = rank;
  array.components_first = marked != nullptr && marked->components_first;
  array.walls = marked != nullptr && marked->walls ? &*marked->walls : nullptr;
  for (int axis = 0; axis < rank; ++axis) {
    array.extents[axis] = PyArray_DIM(given, axis);
    array.stride_bytes[axis] = PyArray_STRIDE(given, axis);
  }
  held_.push_back(nb::borrow(field));
}

void Buffers::add_all(const nb::tuple& fields, Access access) {
  for (const nb::handle field : fields) {
    if (PyList_Check(field.ptr()) || PyTuple_Check(field.ptr())) {
      for (const nb::handle item : field) add(item, access);
    } else {
      add(field, access);
    }
  }
}

}  // namespace halocline::python
