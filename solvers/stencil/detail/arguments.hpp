#pragma once

// Takes the types off the fields that a Stencil is given.

#include <tuple>
#include <vector>

#include <halocline/comm/boundary.hpp>
#include <halocline/kernels/stencil/portable.hpp>

#include "backend.hpp"

namespace halocline {

/// A field with its values of a step earlier, as `with_previous` makes it.
template <class Now, class Before>
struct TimeLevels {
  Now now;
  Before before;
};

namespace stencil {

/// A View, or one `with_boundary`.
template <class View>
struct Bare {
  static_assert(Kokkos::is_view<View>::value,
                "a stencil's field is a View, one with_boundary, or either with_previous");
  using Type = View;
  static const View& view(const View& field) { return field; }
  static Boundary<> boundary(const View& /*field*/) { return Boundary<>(); }
};

template <class View, class Conditions>
struct Bare<Bounded<View, Conditions>> : Bare<View> {
  static const View& view(const Bounded<View, Conditions>& field) { return field.field; }
  static const Conditions& boundary(const Bounded<View, Conditions>& field) { return field.boundary; }
};

/// One time level of a field.
template <class Field, bool Previous>
struct Level {
  using View = typename Bare<Field>::Type;
  using Scalar = typename View::non_const_value_type;
  static constexpr bool previous = Previous;
  static constexpr bool writable = !std::is_const_v<typename View::value_type>;

  const Field& field;
};

template <class Field>
std::tuple<Level<Field, false>> levels_of(const Field& field) {
  return {{field}};
}

template <class Now, class Before>
std::tuple<Level<Now, false>, Level<Before, true>> levels_of(const TimeLevels<Now, Before>& field) {
  return {{field.now}, {field.before}};
}

/// Tells a Boundary's functor of a ghost in the grid's terms.
template <class T, int Dim, bool FirstAxisFastest, class Functor>
struct AskFunctor {
  Functor functor;
  PlainArray<Index, max_dimensions> periods;  // 0 where the grid does not wrap

  KOKKOS_INLINE_FUNCTION T operator()(const GhostPlace& place, T edge, [[maybe_unused]] T mirrored) const {
    if constexpr (std::is_same_v<Functor, halocline::detail::NoFunctor>) {
      return edge;
    } else {
      Ghost<T> ghost{0, place.side, {{0, 0, 0}}, 0, place.layer, edge, mirrored};
      for (int axis = 0; axis < Dim; ++axis) {
        const int in_memory = memory_axis(axis, Dim, FirstAxisFastest);
        const Index index = in_memory == z_axis ? place.z : in_memory == y_axis ? place.y : place.x;
        ghost.index[axis] = periods[axis] > 0 ? (index % periods[axis] + periods[axis]) % periods[axis] : index;
        if (in_memory == place.axis) ghost.axis = axis;
      }
      return static_cast<T>(functor(ghost));
    }
  }
};

/// Throws InputError for a condition that does not suit a field of scalars.
WallRule rule_of(const Condition& condition, bool has_functor);

/// `held` is the grid's padded block.
template <int Dim, bool FirstAxisFastest, class Space, class Field, bool Previous>
auto argument_of(const Space& space, const Decomposition& decomposition, const Box& held,
                 const Level<Field, Previous>& level) {
  using T = typename Level<Field, Previous>::Scalar;
  const auto& view = Bare<Field>::view(level.field);
  const auto& boundary = Bare<Field>::boundary(level.field);
  using Functor = std::remove_cvref_t<decltype(boundary.functor())>;

  // Only fields that are writable are written.
  Argument<T> argument{{const_cast<T*>(view.data()), {.hi = {1, 1, 1}}, {0, 0, 1}}, {1, 1, 1}, level.writable};
  AskFunctor<T, Dim, FirstAxisFastest, Functor> ask{boundary.functor(), {}};
  for (int axis = 0; axis < Dim; ++axis) {
    const int in_memory = memory_axis(axis, Dim, FirstAxisFastest);
    argument.array.held.lo[in_memory] = held.lo[axis];
    argument.array.held.hi[in_memory] = held.hi[axis];
    argument.array.strides[in_memory] = static_cast<Index>(view.stride(axis));
    argument.extents[axis] = static_cast<Index>(view.extent(axis));
    ask.periods[axis] = decomposition.periodic(axis) ? decomposition.domain().extent(axis) : 0;
    for (const Side side : {Side::lower, Side::upper}) {
      argument.walls.rules[in_memory][static_cast<int>(side)] =
          rule_of(boundary.at(axis, side), !std::is_same_v<Functor, halocline::detail::NoFunctor>);
    }
  }
  argument.walls.functor = ask;
  argument.fill_wall = [space, ask, rules = argument.walls.rules](const Array<T>& array, int axis, const WallLine& line,
                                                                  const Box& ghosts) {
    static const std::string label = "halocline::stencil::boundary";
    for_each_cell(
        label, space, ghosts,
        FillGhost<T, decltype(ask)>{Indexed(array), axis, line, rules[axis][static_cast<int>(line.side)], ask});
  };
  return argument;
}

}  // namespace stencil
}  // namespace halocline
