#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include <fmt/format.h>

#include <halocline/comm/any_array.hpp>

namespace halocline {

bool ScalarType::is_number() const {
  const int part_bytes = kind == Kind::complex ? bytes / 2 : bytes;
  const int least_bytes = kind == Kind::real || kind == Kind::complex ? 4 : 1;
  return kind != Kind::opaque && std::has_single_bit(static_cast<unsigned>(bytes)) && part_bytes >= least_bytes &&
         part_bytes <= 8;
}

std::string ScalarType::name() const {
  switch (kind) {
    case Kind::real:
      return fmt::format("float{}", 8 * bytes);
    case Kind::integer:
      return fmt::format("int{}", 8 * bytes);
    case Kind::natural:
      return fmt::format("uint{}", 8 * bytes);
    case Kind::complex:
      return fmt::format("complex{}", 8 * bytes);
    case Kind::logical:
      return "bool";
    case Kind::opaque:
      break;
  }
  return fmt::format("items of {} bytes", bytes);
}

Index AnyArray::elements() const {
  return std::accumulate(extents.begin(), extents.begin() + rank, Index{1}, std::multiplies{});
}

AnyArray AnyArray::part(std::span<const Index> start, std::span<const Index> counts, int first_axis) const {
  AnyArray result = *this;
  std::ranges::copy(counts, result.extents.begin() + first_axis);
  if (result.elements() > 0) {
    result.data = static_cast<std::byte*>(data) +
                  std::inner_product(start.begin(), start.end(), stride_bytes.begin() + first_axis, Index{0});
  }
  return result;
}

AnyArray AnyArray::transposed() const {
  AnyArray result = *this;
  std::ranges::reverse(std::span(result.extents).first(rank));
  std::ranges::reverse(std::span(result.stride_bytes).first(rank));
  return result;
}

AnyArray AnyArray::merged() const {
  AnyArray result{.data = data, .type = type, .rank = 1, .extents = {1}, .stride_bytes = {type.bytes}};
  for (int axis = 0; axis < rank; ++axis) {
    if (extents[axis] == 1) continue;
    const int last = result.rank - 1;
    if (result.extents[last] != 1 && result.stride_bytes[last] != extents[axis] * stride_bytes[axis])
      result.extents[result.rank++] = 1;
    result.extents[result.rank - 1] *= extents[axis];
    result.stride_bytes[result.rank - 1] = stride_bytes[axis];
  }
  return result;
}

}  // namespace halocline
