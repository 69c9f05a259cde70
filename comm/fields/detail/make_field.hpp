#pragma once

#include <array>
#include <string>
#include <tuple>
#include <type_traits>

#include <Kokkos_Core.hpp>

#include <halocline/mpi_models/box.hpp>
#include <halocline/mpi_models/error.hpp>

#include "executor_of.hpp"
#include "grid_geometry.hpp"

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

/// An instance of an execution space stands for its memory too.
template <class Space>
concept FieldSpace = ExecutionSpace<Space> || Kokkos::is_memory_space<Space>::value;

template <class Scalar>
struct Zero {
  Scalar* data;
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { data[i] = Scalar{}; }
};

/// A View of zeros, first touched by the threads of `space`. On an instance, the zeros are only queued.
template <class Cell, class Layout, std::size_t Axes, class Space>
auto make_field([[maybe_unused]] const Space& space, const std::string& label, const std::array<Index, Axes>& extents) {
  using View = Kokkos::View<typename WithAxes<Cell, Axes>::Type, Layout, typename Space::memory_space>;
  using Scalar = typename View::value_type;
  if (extents.back() < 0) throw InputError("field '" + label + "' cannot have a negative number of components");
  const View field = std::apply(
      [&](auto... extent) {
        return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), static_cast<std::size_t>(extent)...);
      },
      extents);
  if constexpr (std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>)
    ask_for_huge_pages(field.data(), field.span() * sizeof(Scalar));
  using Execution = typename Space::execution_space;
  const auto zero = [&](const Execution& instance) {
    const Kokkos::RangePolicy<Execution, Kokkos::IndexType<Index>> all(instance, 0, static_cast<Index>(field.span()));
    Kokkos::parallel_for("halocline::grid::first_touch", all, Zero<Scalar>{field.data()});
  };
  if constexpr (ExecutionSpace<Space>) {
    zero(space);
  } else {
    zero(Execution());
    fence(Execution(), "halocline::grid");
  }
  return field;
}

}  // namespace halocline::detail
