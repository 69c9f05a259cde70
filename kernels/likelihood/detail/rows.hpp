#pragma once

// Arithmetic on the rows of a tile.

#include <algorithm>
#include <span>

#include <halocline/kernels/likelihood/shape.hpp>
#include <halocline/mpi_models/exact_sum.hpp>

#include "common/detail/in_groups.hpp"
#include "common/detail/pack_math.hpp"

namespace halocline::likelihood {

using detail::Pack;

inline constexpr int row_packs = tile_events / detail::lanes;

// Compilers let a vector alias its elements.
inline Pack* packs(Row& row) { return reinterpret_cast<Pack*>(row.data()); }
inline const Pack* packs(const Row& row) { return reinterpret_cast<const Pack*>(row.data()); }

/// out = scale times the product of the rows, of which there is at least one.
inline void multiply(double scale, std::span<const Row* const> rows, Row& out) {
  detail::in_groups<4>(rows.size(), [&](auto count, std::size_t first) {
    std::array<const Pack*, count> in;
    for (int k = 0; k < count; ++k) in[k] = packs(*rows[first + k]);
    const auto pass = [&](auto start) {
#pragma GCC unroll 4
      for (int i = 0; i < row_packs; ++i) {
        Pack product = start(i);
        for (const Pack* row : in) product *= row[i];
        packs(out)[i] = product;
      }
    };
    first == 0 ? pass([=](int) { return detail::broadcast(scale); }) : pass([&](int i) { return packs(out)[i]; });
  });
}

struct ScaledRow {
  double scale = 1;
  const Row* row = nullptr;
};

/// out = the sum of the terms, of which there is at least one.
inline void combine(std::span<const ScaledRow> terms, Row& out) {
  detail::in_groups<4>(terms.size(), [&](auto count, std::size_t first) {
    std::array<ScaledRow, count> in;
    std::copy_n(&terms[first], count(), in.begin());
    const auto pass = [&](auto start) {
#pragma GCC unroll 4
      for (int i = 0; i < row_packs; ++i) {
        Pack sum = start(i);
        for (const auto& [scale, row] : in) sum = detail::multiply_add(detail::broadcast(scale), packs(*row)[i], sum);
        packs(out)[i] = sum;
      }
    };
    first == 0 ? pass([](int) { return Pack{}; }) : pass([&](int i) { return packs(out)[i]; });
  });
}

/// The lanes' shares of the sum of a times b. Its chains are so short that they round about as much as the terms do.
inline Pack dot(const Row& a, const Row& b) {
  std::array<Pack, 8> sums{};
  for (int i = 0; i < row_packs; i += 8) {
    for (int k = 0; k < 8; ++k) sums[k] = detail::multiply_add(packs(a)[i + k], packs(b)[i + k], sums[k]);
  }
  return ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
}

/// A double-double sum in each lane.
struct CompensatedSum {
  Pack high{};
  Pack low{};

  /// Knuth's two-sum finds what the addition rounds away.
  void operator+=(Pack term) {
    const Pack sum = high + term;
    const Pack taken = sum - high;
    low += (high - (sum - taken)) + (term - taken);
    high = sum;
  }

  void move_into(ExactSum& total) {
    for (int lane = 0; lane < detail::lanes; ++lane) (total += high[lane]) += low[lane];
    *this = {};
  }
};

}  // namespace halocline::likelihood
