#include "convert.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include <halocline/base/npy.hpp>
#include <halocline/base/refusal.hpp>

namespace halocline::detail {
namespace {

using ScalarKind = ScalarType::Kind;
constexpr bool host_is_big_endian = std::endian::native == std::endian::big;

template <class T>
void put(T value, std::byte* to) {
  std::memcpy(to, &value, sizeof value);
}

template <class Byte>
struct Row {
  Byte* first;
  Index stride;

  Byte* operator[](Index i) const { return first + i * stride; }
};

/// From one type to another, a part at a time: a complex number has two.
class Conversion {
 public:
  Conversion(ScalarType from, bool big_endian, ScalarType to, const std::string& source)
      : parts_(to.kind == ScalarKind::complex ? 2 : 1),
        from_{parts_ == 2 ? 'f' : static_cast<char>(from.kind), from.bytes / parts_, big_endian},
        to_{parts_ == 2 ? ScalarKind::real : to.kind, to.bytes / parts_},
        same_(from == to),
        source_(source) {}

  void operator()(Row<const std::byte> from, Row<std::byte> to, Index count) const {
    const int bytes = parts_ * to_.bytes;
    const bool as_they_are = same_ && from_.big_endian == host_is_big_endian;
    if (as_they_are && from.stride == bytes && to.stride == bytes) {
      std::memcpy(to.first, from.first, count * bytes);
      return;
    }
    for (Index part = 0; part < parts_; ++part, from.first += from_.bytes, to.first += to_.bytes) {
      for (Index i = 0; i < count; ++i) {
        if (as_they_are) {
          std::memcpy(to[i], from[i], to_.bytes);
        } else if (same_) {
          std::reverse_copy(from[i], from[i] + to_.bytes, to[i]);
        } else {
          store(from_.load(from[i]), to[i]);
        }
      }
    }
  }

 private:
  void store(double value, std::byte* to) const {
    if (to_.kind == ScalarKind::real && to_.bytes == sizeof(double)) return put(value, to);
    if (to_.kind == ScalarKind::real) {
      const auto narrow = static_cast<float>(value);
      refuse_if(std::isinf(narrow) && !std::isinf(value), "{}: its value {} is beyond single precision", source_,
                value);
      return put(narrow, to);
    }
    constexpr int exact_bits = 53;
    refuse_if(std::abs(value) >= 0x1p53,
              "{}: its value {:.0f} cannot be converted; from 2^53 on, read it in its own type", source_, value);
    const bool is_signed = to_.kind == ScalarKind::integer;
    const int bits = to_.kind == ScalarKind::logical ? 1 : std::min(8 * to_.bytes - (is_signed ? 1 : 0), exact_bits);
    const auto limit = static_cast<double>(Index{1} << bits);
    refuse_if(value >= limit || value < (is_signed ? -limit : 0), "{}: its value {:.0f} cannot be converted to {}",
              source_, value, to_.name());
    const auto whole = std::bit_cast<std::array<std::byte, sizeof(Index)>>(static_cast<Index>(value));
    std::memcpy(to, host_is_big_endian ? whole.data() + whole.size() - to_.bytes : whole.data(), to_.bytes);
  }

  int parts_;
  NpyScalar from_;
  ScalarType to_;
  bool same_;
  const std::string& source_;
};

}  // namespace

bool converts(ScalarType from, ScalarType to) {
  if (from.kind == ScalarKind::complex || to.kind == ScalarKind::complex) return from.kind == to.kind;
  return from.kind != ScalarKind::real || to.kind == ScalarKind::real;
}

void pack_values(const AnyArray& array, ScalarType type, std::span<std::byte> values, const std::string& source) {
  const Conversion convert(array.type, host_is_big_endian, type, source);
  array.for_each_row([&](const std::byte* first, Index count, Index stride) {
    convert({first, stride}, {values.data(), type.bytes}, count);
    values = values.subspan(count * type.bytes);
  });
}

void unpack_values(std::span<const std::byte> values, ScalarType type, bool big_endian, const AnyArray& array,
                   const std::string& source) {
  const Conversion convert(type, big_endian, array.type, source);
  array.for_each_row([&](std::byte* first, Index count, Index stride) {
    convert({values.data(), type.bytes}, {first, stride}, count);
    values = values.subspan(count * type.bytes);
  });
}

}  // namespace halocline::detail
