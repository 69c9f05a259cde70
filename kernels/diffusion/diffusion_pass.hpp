#pragma once

#include <cmath>

#include <halocline/mpi_models/box.hpp>

namespace halocline {

/// Several steps of heat diffusion in one trip through memory.
struct DiffusionPass {
  Box box;     ///< The cells that the pass writes.
  Box domain;  ///< The cells that exist; all others count as zero. The pass reads those within `steps` of `box`.
  int steps = 1;
};

/// Of each neighbour. As a multiple of 2^-53 it makes the weights sum to exactly 1, so no heat leaks over many steps.
inline double diffusion_weight(double rate) { return std::rint(rate * 0x1p53) * 0x1p-53; }

/// Throws Error unless the pass can go between fields of these extents.
void check_pass(const DiffusionPass& pass, int most_steps, const Point& from, const Point& to, bool same_field);

/// The most steps that one pass takes. More would not stay in cache.
constexpr int max_pass_steps(int dimensions) { return dimensions == 2 ? 32 : 8; }

/// The cell updates that the busiest of `threads` threads makes in a pass, with those that neighbouring tiles repeat.
double busiest_thread_updates(int dimensions, const DiffusionPass& pass, int threads);

}  // namespace halocline
