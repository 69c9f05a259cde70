#pragma once

#include <halocline/kernels/pack.hpp>
#include <halocline/kernels/perceptron/inputs.hpp>

namespace halocline::perceptron {

template <class Real>
inline constexpr int lanes = detail::lanes_in<detail::PackOf<Real>>;

/// Rows are computed this many at a time, one in each lane of two vectors.
template <class Real>
inline constexpr int tile_rows = 2 * lanes<Real>;

/// The length of a row of inputs with its 1 for the bias, in whole vectors.
template <class Real>
constexpr Index row_length(Index inputs) {
  return round_up(inputs + 1, lanes<Real>);
}

}  // namespace halocline::perceptron
