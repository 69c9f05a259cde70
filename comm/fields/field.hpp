#pragma once

#include <type_traits>

#include <Kokkos_Core.hpp>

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

namespace detail {

inline constexpr int max_field_rank = 6;

template <class View>
concept HostView =
    Kokkos::is_view<View>::value && View::rank >= 1 && View::rank <= max_field_rank &&
    Kokkos::SpaceAccessibility<Kokkos::HostSpace, typename View::memory_space>::accessible != 0 &&
    std::is_trivially_copyable_v<typename View::value_type> && !std::is_const_v<typename View::value_type>;

template <HostView View>
const View& view_of(const View& view) {
  return view;
}

template <HostView View>
const View& view_of(const ComponentsFirst<View>& field) {
  return field.view;
}

template <class Field>
using ViewOf = std::remove_cvref_t<decltype(view_of(std::declval<const Field&>()))>;

}  // namespace detail

/// What a Halo exchanges: a writable View that the host can reach, in any layout, of up to six indices and of a type
/// that can be copied as bytes; or `components_first` of one.
template <class Field>
concept HaloField = requires(const Field& field) { detail::view_of(field); };

}  // namespace halocline
