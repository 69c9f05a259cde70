#pragma once

#include <halocline/kernels/diffusion_pass.hpp>

namespace halocline::detail {

/// Tile sizes, in cells and with the overlap, that keep a wavefront's rows and planes in cache.
struct TileLimits {
  Index width;   ///< along x
  Index height;  ///< along y; the widest tiles get less
  int batch;     ///< planes that move through the steps together, in registers
};

constexpr TileLimits tile_limits(int dimensions) {
  return dimensions == 2 ? TileLimits{.width = 512, .height = 1, .batch = 4}
                         : TileLimits{.width = 512, .height = 48, .batch = 3};
}

/// A small pass is over before other threads have woken.
constexpr int useful_threads(const DiffusionPass& pass, int threads) {
  return pass.box.cells() * pass.steps < 8192 ? 1 : threads;
}

/// A pass, in z-y-x form, cut into tiles. Each tile recomputes the margin that it needs, so tiles are independent.
class Tiling {
 public:
  Tiling(int dimensions, const DiffusionPass& pass, int threads);

  /// The threads that have any tile.
  [[nodiscard]] int workers() const { return workers_; }
  /// A worker's tiles run from its first to the next worker's.
  [[nodiscard]] Index first_tile(int worker) const { return even_cut(tiles(), workers_, worker); }
  [[nodiscard]] Box tile(Index index) const { return piece_of(pass_.box, parts_, unravel(index, parts_)); }
  [[nodiscard]] double busiest_updates() const;

 private:
  [[nodiscard]] Index tiles() const { return parts_[0] * parts_[1] * parts_[2]; }
  [[nodiscard]] double mean_span(int axis, Index margin) const;

  int dimensions_;
  DiffusionPass pass_;
  Point parts_{1, 1, 1};
  int workers_ = 1;
};

}  // namespace halocline::detail
