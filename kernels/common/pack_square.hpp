#pragma once

#ifndef __NVCC__  // which fails on vector types

// As many packs as a pack has lanes, seen as a square matrix.

#include <array>
#include <tuple>
#include <utility>

#include <halocline/kernels/pack.hpp>

namespace halocline::detail {

template <class AnyPack>
using Square = std::array<AnyPack, lanes_in<AnyPack>>;

/// Trades a's odd runs of `Run` lanes for b's even ones.
template <int Run, class AnyPack>
inline std::pair<AnyPack, AnyPack> trade(AnyPack a, AnyPack b) {
  return {shuffle<[](int lane) { return (lane & Run) == 0 ? lane : lanes_in<AnyPack> + lane - Run; }>(a, b),
          shuffle<[](int lane) { return (lane & Run) == 0 ? lane + Run : lanes_in<AnyPack> + lane; }>(a, b)};
}

template <class AnyPack, int Run = lanes_in<AnyPack> / 2>
[[gnu::always_inline]] inline void transpose(Square<AnyPack>& square) {
#pragma GCC unroll 16
  for (int i = 0; i < lanes_in<AnyPack>; ++i) {
    if ((i & Run) == 0) std::tie(square[i], square[i + Run]) = trade<Run>(square[i], square[i + Run]);
  }
  if constexpr (Run > 1) transpose<AnyPack, Run / 2>(square);
}

/// The pack whose lane i holds the sum of the lanes of square[i]. The square is used up.
template <class AnyPack, int Run = lanes_in<AnyPack> / 2>
inline AnyPack sum_each(Square<AnyPack>& square) {
#pragma GCC unroll 8
  for (int i = 0; i < Run; ++i) {
    const auto [even, odd] = trade<Run>(square[i], square[i + Run]);
    square[i] = even + odd;
  }
  if constexpr (Run > 1) return sum_each<AnyPack, Run / 2>(square);
  return square[0];
}

}  // namespace halocline::detail

#endif
