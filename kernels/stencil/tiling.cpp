#include <cmath>
#include <limits>

#include <halocline/kernels/stencil/tiling.hpp>

namespace halocline::stencil {
namespace {

constexpr double line_bytes = 64;
constexpr Index brick_planes = 4;

/// Starting and ending a row takes about as long as updating this many bytes of it.
constexpr double row_overhead_bytes = 192;

/// The rows that a step works on at once should fit this, a first-level cache. In three dimensions they are so many
/// that they would be too short, and have a fixed length.
constexpr double near_cache_bytes = 30720;
constexpr double row_bytes_in_3d = 2240;

/// Slabs along z match the pages that each thread touched first, which is worth this much repeated work.
constexpr double locality_allowance = 1.03;

/// Of all fields together, in a tile's rings, after the given lag in steps.
double planes_in_flight(const Form& form, Index steps) {
  const Index reach = form.to_zyx(form.reach)[z_axis];
  const Index batch = form.dimensions == 1 ? 1 : brick_planes;
  Index planes = 0;
  for (const FieldUse& field : form.fields)
    planes += batch + reach * (field.role == Role::constant ? steps : 2 * steps);
  return static_cast<double>(planes);
}

}  // namespace

int most_tiled_steps(const Form& form) {
  // In three dimensions the margins must fit the rings' fixed pitch.
  return static_cast<int>(
      std::max<Index>((form.dimensions == 3 ? 16 : 48) / std::max<Index>(std::ranges::max(form.reach), 1), 1));
}

Tiling::Tiling(const Form& form, const Pass& pass, double tile_bytes, int threads)
    : pass_(pass), reach_(form.to_zyx(form.reach)), row_overhead_cells_(row_overhead_bytes / form.scalar_bytes) {
  const auto parts_within = [&](int axis, double limit) {
    const Index margin = reach_[axis] * pass.steps;
    if (mean_span(axis, pass.steps) <= limit) return Index{1};
    return divide_up(pass.box.extent(axis), std::max({static_cast<Index>(limit) - 2 * margin, 2 * margin, Index{1}}));
  };
  const double plane_cells = tile_bytes / form.scalar_bytes / planes_in_flight(form, pass.steps);
  if (form.dimensions == 3) {
    parts_[x_axis] = parts_within(x_axis, std::min(row_bytes_in_3d / form.scalar_bytes, 2 * std::sqrt(plane_cells)));
    parts_[y_axis] = parts_within(y_axis, plane_cells / mean_span(x_axis, pass.steps));
  } else {
    const double near = near_cache_bytes / form.scalar_bytes / planes_in_flight(form, 1);
    parts_[x_axis] = parts_within(
        x_axis, std::min(plane_cells, std::max(near, 8.0 * static_cast<double>(reach_[x_axis] * pass.steps))));
  }
  share_out(form.dimensions == 1 ? x_axis : z_axis, threads);
}

void Tiling::share_out(int axis, int threads) {
  const Index fewest = parts_[axis];
  const auto cut_into = [&](Index slabs) {
    parts_[axis] = std::max(slabs, fewest);
    workers_ = static_cast<int>(std::min<Index>(threads, tiles()));
  };
  double least = std::numeric_limits<double>::infinity();
  Index best = 1;
  for (Index slabs = std::min<Index>(threads, pass_.box.extent(axis)); slabs > 0; --slabs) {
    cut_into(slabs);
    if (const double updates = busiest_updates(); updates * locality_allowance < least) {
      least = updates;
      best = slabs;
    }
  }
  cut_into(best);
}

double Tiling::mean_span(int axis, Index steps) const {
  const Index outer = intersect(widen(pass_.box, reach_, steps), pass_.domain).extent(axis);
  return static_cast<double>(outer + 2 * steps * reach_[axis] * (parts_[axis] - 1)) / static_cast<double>(parts_[axis]);
}

double Tiling::row_cells() const {
  // A row keeps its whole width from step to step, and has its lower margin also at a wall.
  const Index beyond_wall =
      std::max<Index>(pass_.domain.lo[x_axis] - widen(pass_.box, reach_, pass_.steps).lo[x_axis], 0);
  return mean_span(x_axis, pass_.steps) + static_cast<double>(beyond_wall) / static_cast<double>(parts_[x_axis]) +
         row_overhead_cells_;
}

double Tiling::busiest_rows() const {
  const double last_batch = reach_[z_axis] > 0 ? brick_planes - 1 : 0;
  double rows = 0;
  for (Index left = 0; left < pass_.steps; ++left)
    rows += (mean_span(z_axis, left) + last_batch) * mean_span(y_axis, left);
  return rows * static_cast<double>(divide_up(tiles(), workers_));
}

double Tiling::busiest_updates() const { return busiest_rows() * row_cells(); }

double Tiling::busiest_loads() const {
  return mean_span(z_axis, pass_.steps) * mean_span(y_axis, pass_.steps) * row_cells() *
         static_cast<double>(divide_up(tiles(), workers_));
}

double busiest_updates(const Form& form, const Pass& pass, double tile_bytes, int threads) {
  if (pass.box.empty()) return 0;
  threads = useful_threads(pass, threads);
  if (pass.steps == 1) return static_cast<double>(pass.box.cells()) / threads;
  return Tiling(form, form.to_zyx(pass), tile_bytes, threads).busiest_updates();
}

double rough_seconds(const Form& form, const Pass& pass, double tile_bytes, int threads) {
  if (pass.box.empty()) return 0;
  threads = useful_threads(pass, threads);
  const double fields = static_cast<double>(form.fields.size());
  const double updated = form.count(Role::updated);
  const double changed = updated + form.count(Role::previous);
  const double lines = form.scalar_bytes / line_bytes;
  const double streams = fields + updated - form.count(Role::previous);
  const double swept_bytes = static_cast<double>(pass.box.cells()) * form.scalar_bytes * streams;
  const double missed = std::max(1 - 2 * tile_bytes * threads / swept_bytes, 0.0);
  // Nanoseconds for a cache line of cells:
  const double trip = 0.3 + 1.5 * missed;
  const double dispatch = threads > 1 ? 2000 : 100;
  if (pass.steps == 1) {
    const double cells = static_cast<double>(pass.box.cells()) / threads;
    const double rows = cells / static_cast<double>(form.to_zyx(pass.box).extent(x_axis));
    return 1e-9 * (dispatch + rows * 2 + cells * lines * (0.25 * form.reads + trip * streams));
  }
  const Tiling tiling(form, form.to_zyx(pass), tile_bytes, threads);
  const auto reach = static_cast<double>(std::ranges::max(form.reach));
  // Each further field that changes also has its rows written back to the second-level cache.
  const double update = 0.11 * form.reads + (form.dimensions == 3 ? 0.3 : 0.05) * fields * reach + (changed - 1);
  const double moves = tiling.busiest_loads() * (fields + changed) * (1 + trip);
  const double walls =
      tiling.busiest_rows() * (form.dimensions == 3 ? 5 : 20) / static_cast<double>(tiling.parts(x_axis));
  return 1e-9 * (dispatch + 300.0 * pass.steps + walls + lines * (tiling.busiest_updates() * update + moves));
}

}  // namespace halocline::stencil
