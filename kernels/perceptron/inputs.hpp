#pragma once

#include <span>
#include <string>

#include <Kokkos_Core.hpp>

#include <halocline/mpi_models/box.hpp>

namespace halocline::perceptron {

template <class T>
using Matrix = Kokkos::View<T**, Kokkos::LayoutRight, Kokkos::HostSpace>;

constexpr Index round_up(Index count, Index multiple) { return divide_up(count, multiple) * multiple; }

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

  /// Rows are computed a tile at a time, whose length suits the vectors that the library was built for.
  [[nodiscard]] Index tiles() const;
  [[nodiscard]] Index padded_rows() const;
};

}  // namespace halocline::perceptron
