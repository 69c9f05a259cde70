#pragma once

#include <cstddef>
#include <cstring>

#include <halocline/mpi_models/box.hpp>

namespace halocline::detail {

inline constexpr Index line_bytes = 64;

/// Between cores, a loop of vector moves is up to several times as fast as the string instructions and streaming
/// stores that the C library picks for large blocks.
[[gnu::always_inline]] inline void copy_bytes(std::byte* to, const std::byte* from, Index bytes) {
  Index done = 0;
  for (; done + line_bytes <= bytes; done += line_bytes) {
    std::memcpy(to + done, from + done, line_bytes);
    asm volatile("");  // or the compiler turns the loop back into memcpy
  }
#pragma GCC unroll 6
  for (Index piece = line_bytes / 2; piece > 0; piece /= 2) {
    if ((bytes & piece) == 0) continue;
    std::memcpy(to + done, from + done, piece);
    done += piece;
  }
}

}  // namespace halocline::detail
