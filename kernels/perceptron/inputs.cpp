#include <halocline/base/pages.hpp>
#include <halocline/kernels/perceptron/inputs.hpp>
#include <halocline/kernels/spaces.hpp>

#include "detail/tiles.hpp"

namespace halocline::perceptron {

template <class T>
Matrix<T> allocate(const std::string& name, Index rows, Index columns) {
  const Matrix<T> matrix(Kokkos::view_alloc(Kokkos::WithoutInitializing, "halocline::perceptron::" + name), rows,
                         columns);
  prefer_huge_pages(matrix.data(), matrix.span() * sizeof(T));
  return matrix;
}

template <class Real>
template <class Space>
Inputs<Real>::Inputs(const Space& space, std::span<const double> table, int column_count, bool for_training)
    : rows(std::ssize(table) / column_count),
      columns(column_count),
      by_tile(allocate<Real>("inputs", tiles(), Index{columns} * tile_rows<Real>)),
      by_row(allocate<Real>("rows", for_training ? rows : 0, row_length<Real>(columns))) {
  const Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>> all_rows(space, 0, padded_rows());
  Kokkos::parallel_for("halocline::perceptron::lay_out", all_rows, [&](Index row) {
    const auto value = [&](Index column) { return row < rows ? static_cast<Real>(table[row * columns + column]) : 0; };
    for (int column = 0; column < columns; ++column)
      by_tile(row / tile_rows<Real>, column * tile_rows<Real> + row % tile_rows<Real>) = value(column);
    if (!for_training || row >= rows) return;
    for (int column = 0; column < row_length<Real>(columns); ++column)
      by_row(row, column) = column < columns ? value(column) : static_cast<Real>(column == columns);
  });
}

template <class Real>
Index Inputs<Real>::tiles() const {
  return divide_up(rows, tile_rows<Real>);
}

template <class Real>
Index Inputs<Real>::padded_rows() const {
  return tiles() * tile_rows<Real>;
}

template struct Inputs<float>;
template struct Inputs<double>;
template Matrix<float> allocate(const std::string&, Index, Index);
template Matrix<double> allocate(const std::string&, Index, Index);
template Matrix<std::uint32_t> allocate(const std::string&, Index, Index);
template Matrix<std::uint64_t> allocate(const std::string&, Index, Index);

#define HALOCLINE_INSTANTIATE(Space)                                                \
  template Inputs<float>::Inputs(const Space&, std::span<const double>, int, bool); \
  template Inputs<double>::Inputs(const Space&, std::span<const double>, int, bool);
HALOCLINE_FOR_EACH_SPACE(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

}  // namespace halocline::perceptron
