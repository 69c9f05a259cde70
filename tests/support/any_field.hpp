#pragma once

#include <functional>
#include <tuple>

#include <halocline/comm/communicator.hpp>
#include <halocline/comm/field.hpp>
#include <halocline/mpi_models/box.hpp>

namespace halocline::test {

/// Reads and writes any field as whole numbers, through the View's own indexing.
struct AnyField {
  Index components = 1;
  std::function<Index(const Point& cell, Index component)> get;
  std::function<void(const Point& cell, Index component, Index value)> set;
  /// A number as the field's scalar type would hold it.
  Index (*narrow)(Index) = nullptr;

  template <HaloField Field>
  AnyField(const Field& field, int dimensions) {
    using View = detail::ViewOf<Field>;
    using Scalar = typename View::value_type;
    constexpr int rank = static_cast<int>(View::rank);
    const View& view = detail::view_of(field);
    const int first = detail::Unwrap<Field>::components_first ? rank - dimensions : 0;
    const auto is_cell_axis = [=](int axis) { return axis >= first && axis < first + dimensions; };
    for (int axis = 0; axis < rank; ++axis) components *= is_cell_axis(axis) ? 1 : view.extent_int(axis);
    const auto at = [=](const Point& cell, Index component) -> Scalar& {
      std::array<Index, rank> index{};
      for (int axis = rank - 1; axis >= 0; --axis) {
        index[axis] = is_cell_axis(axis) ? cell[axis - first] : component % view.extent_int(axis);
        if (!is_cell_axis(axis)) component /= view.extent_int(axis);
      }
      return *std::apply([&](auto... i) { return &view(i...); }, index);
    };
    get = [=](const Point& cell, Index component) { return static_cast<Index>(at(cell, component)); };
    set = [=](const Point& cell, Index component, Index value) { at(cell, component) = static_cast<Scalar>(value); };
    narrow = [](Index value) { return static_cast<Index>(static_cast<Scalar>(value)); };
  }
};

/// A number below 2^16 that depends on all three.
inline Index scramble(Index a, Index b, Index c) {
  auto bits = static_cast<std::uint64_t>(a * 1'000'003 + b * 10'007 + c);
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9;
  return static_cast<Index>(bits >> 48);
}

inline Index reduce(Reduction reduction, Index a, Index b) {
  return reduction == Reduction::sum ? a + b : reduction == Reduction::min ? std::min(a, b) : std::max(a, b);
}

}  // namespace halocline::test
