#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include <halocline/comm/array_file.hpp>

#include "formats/npy.hpp"

namespace halocline::drivers {
namespace {

/// An array and a rank's part of it, with the axes in the file's order and the fastest last.
struct InFileOrder {
  StoredArray array;
  ArrayPart part;

  InFileOrder(const NpyHeader& header, const ArrayPart& given)
      : array{.header_bytes = header.data_offset, .element_bytes = header.element_bytes},
        part{.data = given.data, .box = {.hi = {1, 1, 1}}} {
    const auto dimensions = static_cast<int>(header.shape.size());
    for (int axis = 0; axis < dimensions; ++axis) {
      const int place = header.fortran_order ? max_dimensions - 1 - axis : max_dimensions - dimensions + axis;
      array.extents.at(place) = header.shape[axis];
      part.strides[place] = given.strides[axis];
      part.origin[place] = given.origin[axis];
      part.box.lo[place] = given.box.lo[axis];
      part.box.hi[place] = given.box.hi[axis];
    }
  }

  /// Calls visit(cell in memory, its bytes) for each cell of a piece.
  template <class Byte, class Visit>
  void for_each(const Box& piece, std::span<Byte> bytes, Visit visit) const {
    ArrayPart{part.data, part.strides, part.origin, piece}.for_each(
        [&, next = bytes.data()](const Point&, auto& cell) mutable {
          visit(cell, std::exchange(next, next + array.element_bytes));
        });
  }
};

template <class T>
double load_as(const std::byte* bytes, bool big_endian) {
  std::array<std::byte, sizeof(T)> copy{};
  std::memcpy(copy.data(), bytes, sizeof(T));
  if (big_endian != (std::endian::native == std::endian::big)) std::ranges::reverse(copy);
  return static_cast<double>(std::bit_cast<T>(copy));
}

template <class Signed>
double load_integer(const NpyScalar& scalar, const std::byte* stored) {
  return scalar.kind == 'i' ? load_as<Signed>(stored, scalar.big_endian)
                            : load_as<std::make_unsigned_t<Signed>>(stored, scalar.big_endian);
}

}  // namespace

bool NpyScalar::is_number() const {
  const bool wide = bytes == 4 || bytes == 8;
  return kind == 'f' ? wide : (kind == 'i' || kind == 'u' || kind == 'b') && (wide || bytes <= 2);
}

double NpyScalar::load(const std::byte* stored) const {
  if (kind == 'f') return bytes == 4 ? load_as<float>(stored, big_endian) : load_as<double>(stored, big_endian);
  if (bytes <= 2)
    return bytes == 1 ? load_integer<std::int8_t>(*this, stored) : load_integer<std::int16_t>(*this, stored);
  return bytes == 4 ? load_integer<std::int32_t>(*this, stored) : load_integer<std::int64_t>(*this, stored);
}

void read_npy(const Communicator& world, const std::string& path, const NpyHeader& header, const ArrayPart& part) {
  const InFileOrder file(header, part);
  read_array(world, path, file.array, file.part.box, [&](const Box& piece, std::span<const std::byte> bytes) {
    file.for_each(piece, bytes, [&]<class Scalar>(Scalar& cell, const std::byte* stored) {
      cell = static_cast<Scalar>(header.scalar.load(stored));
    });
  });
}

void write_npy(const Communicator& world, const std::string& path, const std::vector<Index>& shape,
               const ArrayPart& part) {
  write_doubles(world, path, format_npy_header(shape), shape, part);
}

void write_doubles(const Communicator& world, const std::string& path, const std::string& header,
                   const std::vector<Index>& shape, const ArrayPart& part) {
  const InFileOrder file({.shape = shape, .data_offset = std::ssize(header)}, part);
  write_array(world, path, header, file.array, file.part.box, [&](const Box& piece, std::span<std::byte> bytes) {
    file.for_each(piece, bytes, [](double cell, std::byte* stored) { std::memcpy(stored, &cell, sizeof(double)); });
  });
}

}  // namespace halocline::drivers
