#pragma once

#include <halocline/base/refusal.hpp>
#include <halocline/comm/guest.hpp>
#include <halocline/kernels/spaces.hpp>

#include "module.hpp"

namespace halocline::python {

/// For a solver.
template <class Scalar>
using Strided = nb::ndarray<Scalar, nb::device::cpu>;

/// Of the same memory. Axes that the array lacks have one element.
template <class View>
View view_of(const Strided<typename View::value_type>& array) {
  constexpr std::size_t rank = View::rank;
  refuse_if(array.ndim() > rank, "this array has {} indices, and can have only {}", array.ndim(), rank);
  Kokkos::LayoutStride layout;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    refuse_if(axis < array.ndim() && array.stride(axis) < 0, "a solver cannot take a reversed view; make a copy");
    layout.dimension[axis] = axis < array.ndim() ? array.shape(axis) : 1;
    layout.stride[axis] = axis < array.ndim() ? array.stride(axis) : 1;
  }
  return View(array.data(), layout);
}

/// Collective. Calls solve(space, ranks) on all the threads that a rank has, with the interpreter unlocked.
template <class Solve>
auto on_threads(const Communicator& communicator, const Solve& solve) {
  const nb::gil_scoped_release unlocked;
  const Communicator ranks = guest::with_kokkos(communicator, 0);
  return solve(AnySpace(Kokkos::DefaultHostExecutionSpace()), ranks);
}

}  // namespace halocline::python
