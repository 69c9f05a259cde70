#pragma once

// The product of one rank's matrices in any execution space. `multiply`, with its BLAS, is the tuned twin for the host.

#include <cmath>
#include <string>

#include <Kokkos_Core.hpp>

#include <halocline/mpi_models/box.hpp>

namespace halocline::product {

/// As Lines, in any memory.
template <class Memory>
using LinesIn = Kokkos::View<double**, Kokkos::LayoutRight, Memory>;

namespace detail {

struct Transpose {
  const double* from;
  double* to;
  Index count;
  Index length;
  Index stride;  // of `to`

  KOKKOS_INLINE_FUNCTION void operator()(Index n) const {
    to[n / count * stride + n % count] = from[n % count * length + n / count];
  }
};

/// A thread keeps a tile of the product in its registers. Its rows lie far apart, so that neighbouring threads read
/// neighbouring numbers of A, and the same of B.
template <int Rows, int Columns>
struct MultiplyTiles {
  const double* a;  // by depth, and then by row
  const double* b;
  double* c;
  Index rows;
  Index depth;
  Index columns;
  Index groups = divide_up(rows, Rows);

  [[nodiscard]] Index threads() const { return groups * divide_up(columns, Columns); }

  KOKKOS_INLINE_FUNCTION void operator()(Index thread) const {
    const Index row = thread % groups;
    const Index column = thread / groups * Columns;
    // What lies past an edge takes the tile's first, and is not stored.
    Kokkos::Array<const double*, Rows> from_a;
    Kokkos::Array<const double*, Columns> from_b;
    for (int i = 0; i < Rows; ++i) from_a[i] = a + (row + i * groups < rows ? row + i * groups : row);
    for (int j = 0; j < Columns; ++j) from_b[j] = b + (column + j < columns ? column + j : column) * depth;
    Kokkos::Array<double, std::size_t{Rows} * Columns> sums{};
    for (Index k = 0; k < depth; ++k) {
      for (int j = 0; j < Columns; ++j) {
        for (int i = 0; i < Rows; ++i) sums[j * Rows + i] = fma(from_a[i][k * rows], from_b[j][k], sums[j * Rows + i]);
      }
    }
    for (int j = 0; j < Columns; ++j) {
      for (int i = 0; i < Rows; ++i) {
        if (row + i * groups < rows && column + j < columns)
          c[(column + j) * rows + row + i * groups] = sums[j * Rows + i];
      }
    }
  }
};

template <class Space, class Kernel>
void launch(const std::string& label, const Space& space, Index threads, const Kernel& kernel) {
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>(space, 0, threads), kernel);
}

}  // namespace detail

/// Queues across(k, first + i) = lines(i, k).
template <class Space, class Memory>
void transpose(const Space& space, const LinesIn<Memory>& lines, const LinesIn<Memory>& across, Index first) {
  detail::launch("halocline::product::transpose", space, static_cast<Index>(lines.size()),
                 detail::Transpose{lines.data(), across.data() + first, static_cast<Index>(lines.extent(0)),
                                   static_cast<Index>(lines.extent(1)), static_cast<Index>(across.extent(1))});
}

/// Fewer columns go one by one.
inline constexpr Index least_broad_columns = 4;

/// Queues c(j, i) = the sum over k of across(k, i) columns(j, k), taken in the order of k.
template <class Space, class Memory>
void multiply_across(const Space& space, const LinesIn<Memory>& across, const LinesIn<Memory>& columns,
                     const LinesIn<Memory>& c) {
  const auto rows = static_cast<Index>(across.extent(1));
  const auto depth = static_cast<Index>(across.extent(0));
  const auto count = static_cast<Index>(columns.extent(0));
  const auto run = [&](const auto& tiles) {
    detail::launch("halocline::product::multiply", space, tiles.threads(), tiles);
  };
  if (count < least_broad_columns)
    return run(detail::MultiplyTiles<1, 1>{across.data(), columns.data(), c.data(), rows, depth, count});
  run(detail::MultiplyTiles<4, 8>{across.data(), columns.data(), c.data(), rows, depth, count});
}

}  // namespace halocline::product
