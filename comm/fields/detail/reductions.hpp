#pragma once

#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/any_device.hpp>
#include <halocline/mpi_models/box.hpp>

namespace halocline::detail {

template <class T>
concept Summable = requires(T a) { a += a; };
template <class T>
concept Ordered = requires(T a) { a < a; };

/// Does nothing if T lacks the operator.
template <class T>
HALOCLINE_ON_ANY_DEVICE inline void combine([[maybe_unused]] Reduction reduction, [[maybe_unused]] T& own,
                                            [[maybe_unused]] T other) {
  if constexpr (Summable<T>) {
    if (reduction == Reduction::sum) own += other;
  }
  if constexpr (Ordered<T>) {
    if (reduction == Reduction::min) own = other < own ? other : own;
    if (reduction == Reduction::max) own = own < other ? other : own;
  }
}

}  // namespace halocline::detail
