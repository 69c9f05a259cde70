#pragma once

#include <halocline/kernels/stencil/form.hpp>

namespace halocline::stencil {

/// How a host takes passes. It changes the time, never the result.
struct Blocking {
  int steps = 1;            ///< The most in a pass. With one, there are no tiles, and each step is a plain sweep.
  double tile_bytes = 4e6;  ///< What a thread's tile may keep in the caches.

  friend bool operator==(const Blocking&, const Blocking&) = default;
};

/// The most steps that a pass in tiles can take.
int most_tiled_steps(const Form& form);

/// A pass cut into tiles. Each recomputes the margin that it needs, so they are independent.
class Tiling {
 public:
  /// The pass is in the order of memory.
  Tiling(const Form& form, const Pass& pass, double tile_bytes, int threads);

  /// The threads that have any tile.
  [[nodiscard]] int workers() const { return workers_; }
  [[nodiscard]] Index parts(int axis) const { return parts_[axis]; }
  /// A worker's tiles run from its first to the next worker's.
  [[nodiscard]] Index first_tile(int worker) const { return even_cut(tiles(), workers_, worker); }
  [[nodiscard]] Box tile(Index index) const { return piece_of(pass_.box, parts_, unravel(index, parts_)); }

  /// Of the busiest thread, with those that neighbouring tiles repeat.
  [[nodiscard]] double busiest_updates() const;
  /// The rows of those, and the cells that it loads.
  [[nodiscard]] double busiest_rows() const;
  [[nodiscard]] double busiest_loads() const;

 private:
  [[nodiscard]] Index tiles() const { return parts_[0] * parts_[1] * parts_[2]; }
  [[nodiscard]] double mean_span(int axis, Index steps) const;
  [[nodiscard]] double row_cells() const;
  void share_out(int axis, int threads);

  Pass pass_;
  Point reach_;
  double row_overhead_cells_;
  Point parts_{1, 1, 1};
  int workers_ = 1;
};

/// A small pass is over before other threads have woken.
constexpr int useful_threads(const Pass& pass, int threads) {
  return pass.box.cells() * pass.steps < 8192 ? 1 : threads;
}

/// The cell updates of the busiest thread, in a sweep if the pass has one step. The pass has the grid's axes.
double busiest_updates(const Form& form, const Pass& pass, double tile_bytes, int threads);

/// The time of such a pass on a processor of today, by rule of thumb. It serves to compare ways to take it.
double rough_seconds(const Form& form, const Pass& pass, double tile_bytes, int threads);

}  // namespace halocline::stencil
