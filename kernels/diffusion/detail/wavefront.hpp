#pragma once

// Takes one tile through several steps while reading and writing the field once.
//
// Planes stream along z through a ring of scratch planes, a batch at a time; each step trails the one before it by a
// plane. A step writes over the values that it has finished with, one plane (and in 3D one row) further back, so the
// ring holds only two planes a step.
//
// A scratch row of n packs keeps cell lane * n + j in that lane of pack j. A cell's neighbours along x are then in the
// packs beside it: every load is aligned, and the loop carries them in registers.

#include <algorithm>
#include <array>
#include <utility>

#include "common/detail/pack.hpp"
#include "interleave.hpp"
#include "stencil.hpp"
#include "tiling.hpp"

namespace halocline::detail {

template <int Dim>
class Wavefront {
  static constexpr TileLimits limits = tile_limits(Dim);
  static constexpr int batch = limits.batch;
  static constexpr Index line_packs = 64 / sizeof(Pack);
  // An odd number of cache lines apart, rows and planes spread over all cache sets. A row has one pack to spare.
  static constexpr Index row_pitch = ((limits.width / lanes / line_packs + 1) | 1) * line_packs;
  static constexpr Index plane_pitch = row_pitch * (Dim == 3 ? (limits.height + 2 * max_pass_steps(Dim) + 2) | 1 : 1);

 public:
  static constexpr Index scratch_doubles = (2 * max_pass_steps(Dim) + batch) * plane_pitch * lanes;

  /// `scratch` is aligned to a cache line. What it holds reaches only cells that are thrown away.
  Wavefront(const Rows& rows, const DiffusionPass& pass, const Box& tile, double rate, double* scratch)
      : rows_(rows),
        domain_(pass.domain),
        tile_(tile),
        read_(grow(tile, pass.steps, pass.domain)),
        steps_(pass.steps),
        packs_(divide_up(read_.extent(x_axis), lanes)),
        stencil_(rate),
        ring_(reinterpret_cast<Pack*>(scratch)) {}

  /// Calls `report(updates)` after each batch.
  template <class Report>
  void run(Report& report) {
    load_plane(read_.lo[z_axis] - 1);
    for (Index z = read_.lo[z_axis]; z - steps_ < tile_.hi[z_axis]; z += batch) {
      for (Index plane = z; plane < z + batch; ++plane) load_plane(plane);
      for (int step = 1; step <= steps_; ++step) update_batch(step, z - step);
      for (Index plane = z; plane < z + batch; ++plane) store_plane(plane - steps_);
      report(batch * steps_ * read_.extent(y_axis) * read_.extent(x_axis));
    }
  }

 private:
  using Planes = std::array<Pack*, batch + 2>;

  [[nodiscard]] Index slots() const { return 2 * steps_ + batch; }

  [[nodiscard]] Pack* plane(int step, Index z) const {
    return ring_ + (z - step - read_.lo[z_axis] + slots()) % slots() * plane_pitch;
  }

  [[nodiscard]] Index row_offset(int step, Index y) const {
    return Dim == 3 ? (y - step - (tile_.lo[y_axis] - steps_ - 1)) * row_pitch : 0;
  }

  /// The cells that must be right after `step` steps.
  [[nodiscard]] Box needed(int step) const { return grow(tile_, steps_ - step, domain_); }

  void clear_row(Pack* row) const { std::fill_n(row, packs_, Pack{}); }

  /// Gives the cells that border the domain, in plane z after `step` steps, their value of zero.
  void clear_outside(int step, Index z, const Box& cells) const {
    if (z == domain_.lo[z_axis] - 1 || z == domain_.hi[z_axis]) {
      for (Index y = cells.lo[y_axis]; y < cells.hi[y_axis]; ++y) clear_row(plane(step, z) + row_offset(step, y));
    }
    if constexpr (Dim == 3) {
      if (cells.lo[y_axis] == domain_.lo[y_axis]) clear_row(plane(step, z) + row_offset(step, cells.lo[y_axis] - 1));
      if (cells.hi[y_axis] == domain_.hi[y_axis]) clear_row(plane(step, z) + row_offset(step, cells.hi[y_axis]));
    }
  }

  void load_plane(Index z) const {
    clear_outside(0, z, read_);
    if (z < read_.lo[z_axis] || z >= read_.hi[z_axis]) return;
    Pack* const first = plane(0, z);
    for (Index y = read_.lo[y_axis]; y < read_.hi[y_axis]; ++y) {
      interleave(rows_.source(z, y) + read_.lo[x_axis], read_.extent(x_axis), packs_, first + row_offset(0, y));
    }
  }

  void store_plane(Index z) const {
    if (z < tile_.lo[z_axis] || z >= tile_.hi[z_axis]) return;
    const Pack* const first = plane(steps_, z);
    for (Index y = tile_.lo[y_axis]; y < tile_.hi[y_axis]; ++y) {
      std::array<double, limits.width> cells;
      deinterleave(first + row_offset(steps_, y), packs_, cells.data());
      std::copy_n(&cells[tile_.lo[x_axis] - read_.lo[x_axis]], tile_.extent(x_axis),
                  rows_.target(z, y) + tile_.lo[x_axis]);
    }
  }

  /// Takes the planes from z on through step `step`.
  void update_batch(int step, Index z) const {
    const Box cells = needed(step);
    if (z + batch > cells.lo[z_axis] && z < cells.hi[z_axis]) {
      Planes rows;
      Pack* slot = plane(step - 1, z - 1);
      for (Pack*& row : rows) {
        row = slot + row_offset(step - 1, cells.lo[y_axis]);
        slot = slot == ring_ + (slots() - 1) * plane_pitch ? ring_ : slot + plane_pitch;
      }
      for (Index y = cells.lo[y_axis]; y < cells.hi[y_axis]; ++y) {
        update_rows(rows, upcoming(step, z + step, y));
        for (Pack*& row : rows) row += row_pitch;
      }
    }
    for (Index plane = z; plane < z + batch; ++plane) clear_outside(step, plane, cells);
  }

  /// Cells of the source that the batch after z will load, and of the target that batch z will store. Fetching them
  /// during the arithmetic, an even share in each step, hides the time that memory takes.
  [[nodiscard]] std::array<const double*, 2> upcoming(int step, Index z, Index y) const {
    const int turn = std::min((step - 1) / shares_, batch - 1);
    const Index x = read_.lo[x_axis] + (step - 1) % shares_ * (packs_ * lanes / shares_);
    const Index source = std::min(z + batch + turn, read_.hi[z_axis] - 1);
    const Index target = std::clamp(z - steps_ + turn, tile_.lo[z_axis], tile_.hi[z_axis] - 1);
    const Index target_y = std::clamp(y, tile_.lo[y_axis], tile_.hi[y_axis] - 1);
    return {rows_.source(source, y) + x, rows_.target(target, target_y) + x};
  }

  /// One step for one row of each plane in the batch; `rows` also holds the planes before and after.
  [[gnu::noinline]] void update_rows(const Planes& planes, const std::array<const double*, 2> ahead) const {
    constexpr Index back = Dim == 3 ? row_pitch : 0;
    // Local copies stay in registers: the compiler cannot know that the stores below leave them alone.
    const Planes rows = planes;
    const Stencil<Dim, Pack> stencil = stencil_;
    const Index packs = packs_;
    const Index pace = pace_;

    std::array<Pack, batch> centre;
    std::array<Pack, batch> trailing;  // the last still lacks its z-above, which is not in a register
    for (int i = 0; i < batch; ++i) {
      Pack* const row = rows[i + 1];
      centre[i] = row[0];
      trailing[i] = shift_up(row[packs - 1]);
      if (i + 1 < batch) trailing[i] += rows[i + 2][0];
      row[packs] = shift_down(row[0]);
    }
    const auto update = [&](Index j) __attribute__((always_inline)) {
      Pack below = rows[0][j];
      trailing[batch - 1] += rows[batch + 1][j];
#pragma GCC unroll 8
      for (int i = 0; i < batch; ++i) {
        const Pack* const row = rows[i + 1];
        const Pack next = row[j + 1];
        const Pack leading = below + next;
        rows[i][j - back] = stencil(centre[i], leading, trailing[i], row[j - back] + row[j + back]);
        if (i > 0) trailing[i - 1] = leading;
        below = std::exchange(centre[i], next);
      }
      trailing[batch - 1] = below;
    };
    Index j = 0;
    for (Index fetched = 0; j + line_packs <= packs; j += line_packs, fetched += pace) {
      for (const double* cells : ahead) __builtin_prefetch(reinterpret_cast<const char*>(cells) + fetched, 0, 2);
#pragma GCC unroll 4
      for (Index k = 0; k < line_packs; ++k) update(j + k);
    }
    for (; j < packs; ++j) update(j);

    // The first cell of padding stands for the zero beyond the domain's edge.
    if (const Index width = read_.extent(x_axis); width < packs * lanes) {
      for (int i = 0; i < batch; ++i) rows[i][pad_pack_ - back][pad_lane_] = 0;
    }
  }

  Rows rows_;
  Box domain_;
  Box tile_;
  Box read_;
  int steps_;
  Index packs_;
  int shares_ = std::max(steps_ / batch, 1);  // steps that fetch one row between them
  Index pace_ = divide_up(64, shares_);       // bytes to fetch for each cache line of a row
  Index pad_pack_ = read_.extent(x_axis) % packs_;
  Index pad_lane_ = read_.extent(x_axis) / packs_;
  Stencil<Dim, Pack> stencil_;
  Pack* ring_;
};

}  // namespace halocline::detail
