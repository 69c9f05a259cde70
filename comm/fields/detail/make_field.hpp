#pragma once

#include <array>
#include <string>
#include <tuple>
#include <type_traits>

#include <Kokkos_Core.hpp>

#include <halocline/mpi_models/box.hpp>
#include <halocline/mpi_models/error.hpp>

namespace halocline::detail {

/// Kokkos's name for `Axes` run-time extents of `Cell`: double[3] and 2 give double**[3].
template <class Cell, int Axes>
struct WithAxes : WithAxes<Cell*, Axes - 1> {};

template <class Cell>
struct WithAxes<Cell, 0> {
  using Type = Cell;
};

// NOLINTBEGIN(modernize-avoid-c-arrays): this is how Kokkos spells fixed extents
template <class Cell, std::size_t Count, int Axes>
  requires(Axes > 0)
struct WithAxes<Cell[Count], Axes> {
  using Type = typename WithAxes<Cell, Axes>::Type[Count];
};
// NOLINTEND(modernize-avoid-c-arrays)

template <class Space>
concept ExecutionSpace = Kokkos::is_execution_space<Space>::value;

/// Before it is first touched.
void ask_for_huge_pages(void* memory, std::size_t bytes);

/// A View of zeros, first touched by the threads of `space`.
template <class Cell, class Layout, std::size_t Axes, class Space>
auto make_field(const Space& space, const std::string& label, const std::array<Index, Axes>& extents) {
  using View = Kokkos::View<typename WithAxes<Cell, Axes>::Type, Layout, Kokkos::HostSpace>;
  using Scalar = typename View::value_type;
  if (extents.back() < 0) throw InputError("field '" + label + "' cannot have a negative number of components");
  const View field = std::apply(
      [&](auto... extent) {
        return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), static_cast<std::size_t>(extent)...);
      },
      extents);
  Scalar* const data = field.data();
  ask_for_huge_pages(data, field.span() * sizeof(Scalar));
  Kokkos::parallel_for("halocline::grid::first_touch",
                       Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>(space, 0, static_cast<Index>(field.span())),
                       [data](Index i) { data[i] = Scalar{}; });
  return field;
}

}  // namespace halocline::detail
