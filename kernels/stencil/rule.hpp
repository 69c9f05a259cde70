#pragma once

// Calls a user's update, for any number of lanes and any way to find the values.

#include <concepts>
#include <tuple>
#include <utility>

#include <halocline/kernels/stencil/form.hpp>
#include <halocline/kernels/stencil/maths.hpp>

namespace halocline::stencil {

/// What an update may take after its fields.
template <int N>
struct Cell {
  PlainArray<Lanes<int, N>, max_dimensions> index;  ///< Global, and wrapped into the grid along periodic axes.
  Index step;                                       ///< How many were taken before this one.
};

/// A field as an update sees it: u(0, 0) is the cell's own value, and u(-1, 0) a neighbour's.
template <int Dim, bool FirstAxisFastest, class Load>
class Neighbourhood {
 public:
  HALOCLINE_FORCE_INLINE Neighbourhood(const Load& load, int field) : load_(load), field_(field) {}

  template <std::integral... Offsets>
  HALOCLINE_FORCE_INLINE auto operator()(Offsets... offsets) const {
    static_assert(sizeof...(Offsets) == Dim, "a stencil's field takes an offset for each of the grid's axes");
    PlainArray<Index, max_dimensions> zyx{};
    int axis = 0;
    ((zyx[memory_axis(axis++, Dim, FirstAxisFastest)] = static_cast<Index>(offsets)), ...);
    return load_(field_, zyx[z_axis], zyx[y_axis], zyx[x_axis]);
  }

 private:
  const Load& load_;
  int field_;
};

/// An update with the list of its fields, of which those with `Previous` are the earlier time level of the one before.
/// It returns a value for each of the first that are not; several go in a tuple, pair or array.
template <class T, int Dim, bool FirstAxisFastest, class Update, bool... Previous>
class Rule {
  struct AnyLoad {
    KOKKOS_FUNCTION Lanes<T, 1> operator()(int /*field*/, Index /*z*/, Index /*y*/, Index /*x*/) const { return 0; }
  };
  template <class Load, bool = false>
  using Field = Neighbourhood<Dim, FirstAxisFastest, Load>;

 public:
  using Scalar = T;
  static constexpr int dimensions = Dim;
  static constexpr bool first_axis_fastest = FirstAxisFastest;
  static constexpr int fields = sizeof...(Previous);
  static constexpr bool takes_cell = !std::invocable<const Update&, Field<AnyLoad, Previous>...>;
  static_assert(!takes_cell || std::invocable<const Update&, Field<AnyLoad, Previous>..., Cell<1>>,
                "the update must take an auto for each field and time level, and may take one more for the cell");

 private:
  template <class Load, int N, std::size_t... Fields>
  [[gnu::flatten]] HALOCLINE_FORCE_INLINE static auto call(const Update& update, const Load& load, const Cell<N>& cell,
                                                           std::index_sequence<Fields...> /*fields*/) {
    if constexpr (takes_cell) {
      return update(Field<Load>(load, Fields)..., cell);
    } else {
      return update(Field<Load>(load, Fields)...);
    }
  }
  using Indices = std::make_index_sequence<fields>;
  using Result = decltype(call(std::declval<Update>(), AnyLoad{}, Cell<1>{}, Indices{}));

 public:
  /// Which of the results belongs to the field, or to its later time level.
  KOKKOS_FUNCTION static constexpr int result_of(int field) {
    int result = -1;
    int place = 0;
    ((result += place++ <= field && !Previous ? 1 : 0), ...);
    return result;
  }

  static constexpr int results = [] {
    if constexpr (halocline::detail::Numeric<Result>) {
      return 1;
    } else {
      return static_cast<int>(std::tuple_size_v<Result>);
    }
  }();
  static_assert(results <= result_of(fields - 1) + 1, "the update returns more values than it has fields");

  KOKKOS_FUNCTION static constexpr Role role(int field) {
    if (result_of(field) >= results) return Role::constant;
    return field > 0 && result_of(field - 1) == result_of(field) ? Role::previous : Role::updated;
  }

  /// The fields that change come first.
  static constexpr int changed = [] {
    int count = 0;
    while (count < fields && role(count) != Role::constant) ++count;
    return count;
  }();

  template <int N>
  using Values = PlainArray<Lanes<T, N>, results>;

  explicit Rule(const Update& update) : update_(update) {}

  /// The results of a step. load(field, z, y, x) gives the values at those offsets, and `index` the cells'
  /// indices, both in the order of memory.
  template <int N, class Load>
  HALOCLINE_FORCE_INLINE Values<N> operator()(const Load& load, const Cell<N>& zyx) const {
    Cell<N> cell{{{0, 0, 0}}, zyx.step};
    for (int axis = 0; axis < Dim; ++axis) cell.index[axis] = zyx.index[memory_axis(axis, Dim, FirstAxisFastest)];
    return collect<N>(call(update_, load, cell, Indices{}), std::make_index_sequence<results>{});
  }

 private:
  template <int N, class Returned, std::size_t... Results>
  HALOCLINE_FORCE_INLINE static Values<N> collect(const Returned& returned,
                                                  std::index_sequence<Results...> /*results*/) {
    return {{pick<N, Results>(returned)...}};
  }

  template <int N, std::size_t Of, class Returned>
  HALOCLINE_FORCE_INLINE static Lanes<T, N> pick(const Returned& returned) {
    if constexpr (halocline::detail::Numeric<Returned>) {
      return returned;
    } else {
      return std::get<Of>(returned);
    }
  }

  Update update_;
};

}  // namespace halocline::stencil
