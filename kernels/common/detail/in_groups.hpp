#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace halocline::detail {

/// Calls body(count, first) for the items in groups of up to `Most`, with the count as a compile-time constant, so
/// that a group's values can stay in registers.
template <int Most, class Body>
void in_groups(std::size_t items, const Body& body) {
  std::size_t first = 0;
  for (; first + Most <= items; first += Most) body(std::integral_constant<int, Most>{}, first);
  [&]<int... Fewer>(std::integer_sequence<int, Fewer...>) {
    ((first + Fewer + 1 == items ? body(std::integral_constant<int, Fewer + 1>{}, first) : void()), ...);
  }(std::make_integer_sequence<int, Most - 1>{});
}

}  // namespace halocline::detail
