#pragma once

#include <span>
#include <type_traits>

#include <Kokkos_Core.hpp>

#include "detail/field_layout.hpp"

namespace halocline {

/// A View whose leading indices are a cell's components, as in u(c, i, j). In a plain View they are the trailing ones.
template <class View>
struct ComponentsFirst {
  View view;
};

template <class View>
ComponentsFirst<View> components_first(const View& view) {
  return {view};
}

/// A field with the conditions at its walls, as `with_boundary` makes it.
template <class Field, class Walls>
struct Bounded {
  Field field;
  Walls boundary;
};

/// The same for each of a list.
template <class List, class Walls>
struct BoundedList {
  using value_type = Bounded<typename List::value_type, Walls>;
  List fields;
  Walls boundary;
};

namespace detail {

template <class View>
concept FieldView =
    Kokkos::is_view<View>::value && View::rank >= 1 && View::rank <= max_field_rank &&
    std::is_trivially_copyable_v<typename View::value_type> && !std::is_const_v<typename View::value_type>;

/// Takes the wrappers off a field.
template <class Field>
struct Unwrap {};

template <FieldView Field>
struct Unwrap<Field> {
  using View = Field;
  static constexpr bool components_first = false;
  static constexpr bool bounded = false;
  static const View& view(const Field& field) { return field; }
};

template <FieldView View>
struct Unwrap<ComponentsFirst<View>> : Unwrap<View> {
  static constexpr bool components_first = true;
  static const View& view(const ComponentsFirst<View>& field) { return field.view; }
};

template <class Field, class Walls>
struct Unwrap<Bounded<Field, Walls>> : Unwrap<Field> {
  static constexpr bool bounded = true;
  static const auto& view(const Bounded<Field, Walls>& field) { return Unwrap<Field>::view(field.field); }
};

template <class Field>
using ViewOf = typename Unwrap<std::remove_cvref_t<Field>>::View;

template <class Field>
const ViewOf<Field>& view_of(const Field& field) {
  return Unwrap<Field>::view(field);
}

}  // namespace detail

/// What a Halo exchanges: a writable View in any memory space and layout, of up to six indices and of a type that can
/// be copied as bytes; or `components_first` of one; or either `with_boundary`.
template <class Field>
concept HaloField = requires { typename detail::ViewOf<Field>; };

namespace detail {

template <class List>
concept FieldArray = HaloField<typename List::value_type> && requires(const List& list) {
  std::span<const typename List::value_type>(list.data(), list.size());
};

}  // namespace detail

/// Several of one type, in a std::vector, std::array or std::span; or such a list `with_boundary`.
template <class List>
concept HaloFieldList =
    detail::FieldArray<List> || (detail::FieldArray<decltype(List::fields)> && HaloField<typename List::value_type>);

template <class Fields>
concept HaloFields = HaloField<Fields> || HaloFieldList<Fields>;

}  // namespace halocline
