#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include <Kokkos_Macros.hpp>

namespace halocline {

/// SplitMix64's output function: a bijection in which every input bit affects every output bit.
KOKKOS_INLINE_FUNCTION constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// Folds numbers' bits, in order, into a hash.
struct Checksum {
  std::uint64_t bits = 0;

  void add(std::span<const double> values) {
    for (const double value : values) bits = scramble(bits ^ std::bit_cast<std::uint64_t>(value));
  }
};

}  // namespace halocline
