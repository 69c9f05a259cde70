#pragma once

#include <cmath>

#include <halocline/kernels/stencil/form.hpp>

namespace halocline {

/// Several steps of heat diffusion in one trip through memory. It writes the cells of `box`, and reads those within
/// `steps` of it. Cells beyond `domain` count as zero.
using DiffusionPass = stencil::Pass;

stencil::Form diffusion_form(int dimensions);

/// Of each neighbour. As a multiple of 2^-53 it makes the weights sum to exactly 1, so no heat leaks over many steps.
inline double diffusion_weight(double rate) { return std::rint(rate * 0x1p53) * 0x1p-53; }

/// The most steps that one pass takes. More would not stay in cache.
constexpr int max_pass_steps(int dimensions) { return dimensions == 2 ? 32 : 8; }

/// The cell updates that the busiest of `threads` threads makes in a pass, with those that neighbouring tiles repeat.
double busiest_thread_updates(int dimensions, const DiffusionPass& pass, int threads);

}  // namespace halocline
