#pragma once

#include <span>
#include <string>

#include <halocline/comm/any_array.hpp>

namespace halocline::detail {

/// Whether values of the one type can stand for the other's. Both are numbers.
bool converts(ScalarType from, ScalarType to);

// Between an array and its values, end to end in C order. For an integer that does not fit, they throw an InputError
// that begins with `source`.
void pack_values(const AnyArray& array, ScalarType type, std::span<std::byte> values, const std::string& source);
void unpack_values(std::span<const std::byte> values, ScalarType type, bool big_endian, const AnyArray& array,
                   const std::string& source);

}  // namespace halocline::detail
