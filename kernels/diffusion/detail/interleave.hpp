#pragma once

// Between a row of cells and its interleaved form, where lane l of pack j holds cell l * packs + j.

#include <algorithm>
#include <cstring>

#include <halocline/mpi_models/box.hpp>

#include "common/detail/pack_square.hpp"

namespace halocline::detail {

/// Calls visit(j) for squares from pack j on that cover `packs` packs; the last may overlap the one before it. Returns
/// how many packs that covered: all, or none if they are too few for a square.
template <class Visit>
[[gnu::always_inline]] inline Index for_each_square(Index packs, const Visit& visit) {
  if (packs < lanes) return 0;
  for (Index j = 0; j < packs; j += lanes) visit(std::min(j, packs - lanes));
  return packs;
}

/// Lanes beyond the `width` cells become zero.
inline void interleave(const double* cells, Index width, Index packs, Pack* row) {
  const Index whole = width - (lanes - 1) * packs;  // packs whose every lane has a cell
  const Index done = for_each_square(whole, [=](Index j) {
    Square<Pack> square;
#pragma GCC unroll 8
    for (int lane = 0; lane < lanes; ++lane) std::memcpy(&square[lane], cells + lane * packs + j, sizeof(Pack));
    transpose<Pack>(square);
#pragma GCC unroll 8
    for (int i = 0; i < lanes; ++i) row[j + i] = square[i];
  });
  for (Index j = done; j < packs; ++j) {
    row[j] = make_pack([=](int lane) { return lane * packs + j < width ? cells[lane * packs + j] : 0.0; });
  }
}

inline void deinterleave(const Pack* row, Index packs, double* cells) {
  const Index done = for_each_square(packs, [=](Index j) {
    Square<Pack> square;
#pragma GCC unroll 8
    for (int i = 0; i < lanes; ++i) square[i] = row[j + i];
    transpose<Pack>(square);
#pragma GCC unroll 8
    for (int lane = 0; lane < lanes; ++lane) std::memcpy(cells + lane * packs + j, &square[lane], sizeof(Pack));
  });
  for (Index j = done; j < packs; ++j) {
    for (int lane = 0; lane < lanes; ++lane) cells[lane * packs + j] = row[j][lane];
  }
}

}  // namespace halocline::detail
