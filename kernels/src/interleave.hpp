#pragma once

// Between a row of cells and its interleaved form, where lane l of pack j holds cell l * packs + j.

#include <algorithm>
#include <array>
#include <cstring>

#include <halocline/mpi_models/box.hpp>

#include "pack.hpp"

namespace halocline::detail {

using Square = std::array<Pack, lanes>;

/// Transposes a square of packs by swapping ever larger blocks across the diagonal.
template <int Block = 1>
[[gnu::always_inline]] inline void transpose(Square& square) {
#pragma GCC unroll 8
  for (int i = 0; i < lanes; ++i) {
    if ((i & Block) != 0) continue;
    const Pack a = square[i];
    const Pack b = square[i + Block];
    square[i] = shuffle<[](int lane) { return (lane & Block) != 0 ? lanes + lane - Block : lane; }>(a, b);
    square[i + Block] = shuffle<[](int lane) { return (lane & Block) != 0 ? lanes + lane : lane + Block; }>(a, b);
  }
  if constexpr (2 * Block < lanes) transpose<2 * Block>(square);
}

/// Lanes beyond the `width` cells become zero.
inline void interleave(const double* cells, Index width, Index packs, Pack* row) {
  const Index whole = width - (lanes - 1) * packs;  // packs whose every lane has a cell
  Index j = 0;
  for (; j + lanes <= whole; j += lanes) {
    Square square;
    for (int lane = 0; lane < lanes; ++lane) std::memcpy(&square[lane], cells + lane * packs + j, sizeof(Pack));
    transpose(square);
    for (int i = 0; i < lanes; ++i) row[j + i] = square[i];
  }
  for (; j < packs; ++j) {
    row[j] = make_pack([=](int lane) { return lane * packs + j < width ? cells[lane * packs + j] : 0.0; });
  }
}

inline void deinterleave(const Pack* row, Index packs, double* cells) {
  Index j = 0;
  for (; j + lanes <= packs; j += lanes) {
    Square square;
    for (int i = 0; i < lanes; ++i) square[i] = row[j + i];
    transpose(square);
    for (int lane = 0; lane < lanes; ++lane) std::memcpy(cells + lane * packs + j, &square[lane], sizeof(Pack));
  }
  for (; j < packs; ++j) {
    for (int lane = 0; lane < lanes; ++lane) cells[lane * packs + j] = row[j][lane];
  }
}

}  // namespace halocline::detail
