#pragma once

// Which values mean the same on another rank when their bytes are copied: those that hold no address.

#include <array>
#include <bitset>
#include <chrono>
#include <complex>
#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>

#include <halocline/mpi_models/exact_sum.hpp>

namespace halocline {

/// C++ cannot look into a union, or a class with constructors or private members. If one of yours holds no address,
/// say so: `template <> inline constexpr bool halocline::holds_no_address<Mine> = true;`
template <class T>
inline constexpr bool holds_no_address = false;

namespace detail {

template <class T>
consteval bool is_plain();

/// Initialises any member of an aggregate that is plain, and no other. Were the second conversion absent, or with
/// Clang deleted, the compiler would go on to try the member's own members.
class PlainMember {
 public:
  template <class T>
    requires(is_plain<T>())
  operator T() const;  // NOLINT(google-explicit-constructor)

 private:
  template <class T>
    requires(!is_plain<T>())
  operator T() const;  // NOLINT(google-explicit-constructor)
};

struct AnyMember {
  template <class T>
  operator T&() const;  // NOLINT(google-explicit-constructor)
};

template <class T, std::size_t... Members>
consteval bool begins_plainly(std::index_sequence<Members...> /*members*/) {
  return requires { T{(static_cast<void>(Members), PlainMember{})...}; };
}

template <class T, std::size_t... Members>
consteval bool goes_on_after(std::index_sequence<Members...> /*members*/) {
  return requires { T{(static_cast<void>(Members), PlainMember{})..., {}}; } ||
         requires { T{(static_cast<void>(Members), PlainMember{})..., AnyMember{}}; };
}

/// Finds how many members are plain before the first that is not, in growing steps since a C array counts by element.
template <class T, std::size_t Known = 0, std::size_t Step = 1>
consteval bool has_only_plain_members() {
  if constexpr (begins_plainly<T>(std::make_index_sequence<Known + Step>{})) {
    return has_only_plain_members<T, Known + Step, 2 * Step>();
  } else if constexpr (Step > 1) {
    return has_only_plain_members<T, Known, 1>();
  } else {
    return !goes_on_after<T>(std::make_index_sequence<Known>{});
  }
}

template <class T>
consteval bool is_plain() {
  using Value = std::remove_cv_t<std::remove_all_extents_t<T>>;
  if constexpr (!std::is_trivially_copyable_v<Value> || !std::is_default_constructible_v<Value>) {
    return false;
  } else if constexpr (holds_no_address<Value> || std::is_arithmetic_v<Value> || std::is_enum_v<Value> ||
                       std::is_empty_v<Value>) {
    return true;
  } else if constexpr (std::is_aggregate_v<Value> && !std::is_union_v<Value>) {
    return has_only_plain_members<Value>();
  } else {
    return false;
  }
}

template <class T>
concept Plain = !std::is_array_v<T> && is_plain<T>();

}  // namespace detail

template <class T, std::size_t Size>
inline constexpr bool holds_no_address<std::array<T, Size>> = detail::is_plain<T>();  // without counting its elements
template <class T>
inline constexpr bool holds_no_address<std::optional<T>> = detail::is_plain<T>();
template <class... Ts>
inline constexpr bool holds_no_address<std::variant<Ts...>> = (detail::is_plain<Ts>() && ...);
template <class T>
inline constexpr bool holds_no_address<std::complex<T>> = true;
template <std::size_t Size>
inline constexpr bool holds_no_address<std::bitset<Size>> = true;
template <class Count, class Period>
inline constexpr bool holds_no_address<std::chrono::duration<Count, Period>> = true;
template <>
inline constexpr bool holds_no_address<ExactSum> = true;

}  // namespace halocline
