#pragma once

// Boundary conditions: what an exchange puts into the ghosts beyond an edge that does not wrap.

#include <string>
#include <type_traits>
#include <utility>

#include <Kokkos_Core.hpp>

#include <halocline/comm/condition.hpp>
#include <halocline/comm/field.hpp>
#include <halocline/mpi_models/error.hpp>

#include "detail/halo_arguments.hpp"

namespace halocline {

/// What a Boundary's functor is told of one element beyond a wall.
template <class Scalar>
struct Ghost {
  int axis;
  Side side;
  Kokkos::Array<Index, max_dimensions> index;  ///< Global, and wrapped into the grid along periodic axes.
  int component;                               ///< Several indices of components count as one, the last fastest.
  Index layer;                                 ///< 1 next to the grid.
  Scalar edge;                                 ///< At the outermost point in its line.
  Scalar mirrored;  ///< At its mirror image, or at the farthest point of a grid that is too thin to have that.
};

/// A field's condition at each wall. Sides that wrap round have no wall.
template <class Functor = detail::NoFunctor>
class Boundary {
 public:
  explicit Boundary(const Condition& everywhere = {})
    requires std::is_same_v<Functor, detail::NoFunctor>
  {
    fill(everywhere);
  }

  /// Every ghost is functor(const Ghost<Scalar>&). That runs where the field lies, on several threads at once.
  explicit Boundary(const Functor& everywhere) : functor_(everywhere) { fill(Condition::functor()); }

  Boundary& set(int axis, Side side, const Condition& condition) {
    if (axis < 0 || axis >= max_dimensions) throw InputError("a boundary has no axis " + std::to_string(axis));
    conditions_[axis][static_cast<int>(side)] = condition;
    return *this;
  }

  /// On both sides.
  Boundary& set(int axis, const Condition& condition) {
    return set(axis, Side::lower, condition).set(axis, Side::upper, condition);
  }

  [[nodiscard]] const Condition& at(int axis, Side side) const { return conditions_[axis][static_cast<int>(side)]; }
  [[nodiscard]] const Conditions& conditions() const { return conditions_; }
  [[nodiscard]] const Functor& functor() const { return functor_; }

 private:
  void fill(const Condition& condition) { conditions_.fill({condition, condition}); }

  Conditions conditions_;
  Functor functor_;
};

Boundary(const Condition&) -> Boundary<>;

namespace detail {

template <class Functor>
const Boundary<Functor>& as_boundary(const Boundary<Functor>& boundary) {
  return boundary;
}

template <class Everywhere>
auto as_boundary(const Everywhere& everywhere) {
  return Boundary(everywhere);
}

}  // namespace detail

/// To give to a step of a Halo, in place of a field or a list. `conditions` are a Boundary, or what makes one.
/// It refers to a list that is not a temporary.
template <class Fields, class Given>
  requires HaloFields<std::remove_cvref_t<Fields>>
auto with_boundary(Fields&& fields, const Given& conditions) {
  static_assert(!detail::ArgumentTraits<std::remove_cvref_t<Fields>>::bounded, "these fields have a boundary already");
  using Walls = std::remove_cvref_t<decltype(detail::as_boundary(conditions))>;
  using Kept = detail::Kept<Fields>;
  using Result = std::conditional_t<HaloField<Kept>, Bounded<Kept, Walls>, BoundedList<Kept, Walls>>;
  return Result{Kept(std::forward<Fields>(fields)), detail::as_boundary(conditions)};
}

}  // namespace halocline
