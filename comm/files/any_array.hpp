#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <string>
#include <type_traits>

#include <halocline/mpi_models/box.hpp>

namespace halocline {

struct ScalarType {
  /// With NumPy's letters. What is `opaque` can only be copied.
  enum class Kind : char { real = 'f', integer = 'i', natural = 'u', complex = 'c', logical = 'b', opaque = 'V' };

  Kind kind = Kind::opaque;
  int bytes = 0;

  template <class T>
  static constexpr ScalarType of() {
    if constexpr (std::is_same_v<T, bool>) {
      return {Kind::logical, sizeof(T)};
    } else if constexpr (std::is_integral_v<T>) {
      return {std::is_signed_v<T> ? Kind::integer : Kind::natural, sizeof(T)};
    } else if constexpr (requires(T z) {
                           { +z.imag() } -> std::floating_point;
                         }) {
      return {Kind::complex, sizeof(T)};
    } else {
      return {std::is_floating_point_v<T> ? Kind::real : Kind::opaque, sizeof(T)};
    }
  }

  /// Whether Halocline can compute with it and store it: integers of up to 64 bits, and reals of 32 or 64.
  [[nodiscard]] bool is_number() const;
  /// As NumPy has it, such as float64.
  [[nodiscard]] std::string name() const;
  friend constexpr bool operator==(const ScalarType&, const ScalarType&) = default;
};

/// Somebody's array in the host's memory, whose type and rank are known only at run time.
struct AnyArray {
  static constexpr int max_rank = 6;

  void* data = nullptr;
  ScalarType type{};
  int rank = 0;
  bool components_first = false;  ///< As a field, its leading indices are a cell's components, not its trailing ones.
  std::array<Index, max_rank> extents{};
  std::array<Index, max_rank> stride_bytes{};  ///< Of any sign.

  [[nodiscard]] Index elements() const;
  /// The `counts` elements from `start` on, along the axes from `first_axis` on.
  [[nodiscard]] AnyArray part(std::span<const Index> start, std::span<const Index> counts, int first_axis = 0) const;
  /// With its axes in the opposite order.
  [[nodiscard]] AnyArray transposed() const;
  /// The same elements in the same order, along as few axes as can be, and at least one.
  [[nodiscard]] AnyArray merged() const;

  /// Calls visit(its first element, its length, its stride) for each row, in C order.
  template <class Visit>
  void for_each_row(const Visit& visit) const {
    const AnyArray rows = merged();
    const int last = rows.rank - 1;
    for (Index row = 0, left = elements(); left > 0; ++row, left -= rows.extents[last]) {
      auto* first = static_cast<std::byte*>(data);
      for (Index axis = last - 1, rest = row; axis >= 0; rest /= rows.extents[axis--])
        first += rest % rows.extents[axis] * rows.stride_bytes[axis];
      visit(first, rows.extents[last], rows.stride_bytes[last]);
    }
  }
};

}  // namespace halocline
