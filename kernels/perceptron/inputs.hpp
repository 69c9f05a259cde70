#pragma once

#include <span>
#include <string>

#include <Kokkos_Core.hpp>

#include <halocline/mpi_models/box.hpp>

#include "src/pack.hpp"

namespace halocline::perceptron {

template <class T>
using Matrix = Kokkos::View<T**, Kokkos::LayoutRight, Kokkos::HostSpace>;

template <class Real>
inline constexpr int lanes = detail::lanes_in<detail::PackOf<Real>>;

/// Rows are computed this many at a time, one in each lane of two vectors.
template <class Real>
inline constexpr int tile_rows = 2 * lanes<Real>;

constexpr Index round_up(Index count, Index multiple) { return divide_up(count, multiple) * multiple; }

/// The length of a row of inputs with its 1 for the bias, in whole vectors.
template <class Real>
constexpr Index row_length(Index inputs) {
  return round_up(inputs + 1, lanes<Real>);
}

/// Untouched, so that each page lies near the thread that first writes it.
template <class T>
Matrix<T> allocate(const std::string& name, Index rows, Index columns);

/// The rows that perceptrons are given. Padding is zero.
template <class Real>
struct Inputs {
  Index rows = 0;
  int columns = 0;
  Matrix<Real> by_tile;  ///< For predicting: (tile, column * tile_rows + row).
  Matrix<Real> by_row;   ///< For training, which takes the rows in any order: row_length of them.

  /// From a table with `columns` numbers a row. Only with `for_training` is there `by_row`.
  template <class Space>
  Inputs(const Space& space, std::span<const double> table, int column_count, bool for_training);

  [[nodiscard]] Index tiles() const { return divide_up(rows, tile_rows<Real>); }
  [[nodiscard]] Index padded_rows() const { return tiles() * tile_rows<Real>; }
};

}  // namespace halocline::perceptron
