#include "tiling.hpp"

#include <limits>

#include "stencil.hpp"

namespace halocline {
namespace detail {
namespace {

/// Starting and ending a row takes about as long as updating this many cells.
constexpr double row_overhead_cells = 24;

/// A ring of 11 to 19 such planes takes 1 to 2 MB, which is about a core's share of the last cache.
constexpr double max_plane_cells = 13'000;
constexpr Index min_height = 32;

/// Slabs along z match the pages that each thread touched first, which is worth this much repeated work.
constexpr double locality_allowance = 1.03;

}  // namespace

Tiling::Tiling(int dimensions, const DiffusionPass& pass, int threads) : dimensions_(dimensions), pass_(pass) {
  const Box read = grow(pass.box, pass.steps, pass.domain);
  const auto parts_within = [&](int axis, Index limit) {
    return read.extent(axis) <= limit ? 1 : divide_up(pass.box.extent(axis), limit - 2 * Index{pass.steps});
  };
  parts_[x_axis] = parts_within(x_axis, tile_limits(dimensions).width);
  const auto roomy_height = static_cast<Index>(max_plane_cells / mean_span(x_axis, pass.steps));
  parts_[y_axis] = parts_within(y_axis, std::min(std::max(roomy_height, min_height), tile_limits(dimensions).height));

  const auto cut_into = [&](Index slabs) {
    parts_[z_axis] = slabs;
    workers_ = static_cast<int>(std::min<Index>(threads, tiles()));
  };
  double least = std::numeric_limits<double>::infinity();
  Index best = 1;
  for (Index slabs = std::min<Index>(threads, pass.box.extent(z_axis)); slabs > 0; --slabs) {
    cut_into(slabs);
    if (const double updates = busiest_updates(); updates * locality_allowance < least) {
      least = updates;
      best = slabs;
    }
  }
  cut_into(best);
}

double Tiling::mean_span(int axis, Index margin) const {
  const Index total = grow(pass_.box, margin, pass_.domain).extent(axis) + 2 * margin * (parts_[axis] - 1);
  return static_cast<double>(total) / static_cast<double>(parts_[axis]);
}

double Tiling::busiest_updates() const {
  // Tiles shrink along z and y from step to step, but keep their whole width.
  const double row = mean_span(x_axis, pass_.steps) + row_overhead_cells;
  const double last_batch = tile_limits(dimensions_).batch - 1;
  double updates = 0;
  for (Index margin = 0; margin < pass_.steps; ++margin) {
    updates += (mean_span(z_axis, margin) + last_batch) * mean_span(y_axis, margin) * row;
  }
  return updates * static_cast<double>(divide_up(tiles(), workers_));
}

}  // namespace detail

double busiest_thread_updates(int dimensions, const DiffusionPass& pass, int threads) {
  if (pass.box.empty()) return 0;
  threads = detail::useful_threads(pass, threads);
  if (pass.steps == 1) return static_cast<double>(pass.box.cells()) / threads;
  return detail::Tiling(dimensions, detail::to_zyx(dimensions, pass), threads).busiest_updates();
}

}  // namespace halocline
