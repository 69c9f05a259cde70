#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include <halocline/kernels/block.hpp>

namespace halocline::drivers {

/// Folds numbers' bits, in order, into a hash.
struct Checksum {
  std::uint64_t bits = 0;

  void add(std::span<const double> values) {
    for (const double value : values) bits = scramble(bits ^ std::bit_cast<std::uint64_t>(value));
  }
};

}  // namespace halocline::drivers
