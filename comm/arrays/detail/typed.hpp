#pragma once

#include <complex>
#include <cstdint>
#include <cstdlib>

#include <halocline/comm/any_array.hpp>

#include "fields/detail/field_layout.hpp"

namespace halocline::detail {

static_assert(AnyArray::max_rank == max_field_rank);

inline FieldRef refer_to_array(const AnyArray& array) {
  FieldRef ref{.data = static_cast<std::byte*>(array.data),
               .layout = {.rank = array.rank,
                          .element_bytes = array.type.bytes,
                          .first_axis_fastest = array.rank > 1 && std::abs(array.stride_bytes[0]) <
                                                                      std::abs(array.stride_bytes[array.rank - 1]),
                          .components_first = array.components_first}};
  for (int axis = 0; axis < array.rank; ++axis) {
    ref.layout.extents[axis] = array.extents[axis];
    ref.layout.stride_bytes[axis] = array.stride_bytes[axis];
  }
  return ref;
}

/// Calls body(T{}) with the C++ type of a number, which is an integer for a logical one.
template <class Body>
auto with_number(ScalarType type, const Body& body) {
  const auto by_size = [&]<class... Types>(Types... /*candidates*/) {
    decltype(body(0.0)) result{};
    ((sizeof(Types) == static_cast<std::size_t>(type.bytes) ? static_cast<void>(result = body(Types{})) : void()), ...);
    return result;
  };
  switch (type.kind) {
    case ScalarType::Kind::real:
      return by_size(float{}, double{});
    case ScalarType::Kind::complex:
      return by_size(std::complex<float>{}, std::complex<double>{});
    case ScalarType::Kind::integer:
      return by_size(std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{});
    default:
      return by_size(std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
  }
}

}  // namespace halocline::detail
