#pragma once

#include <optional>

#include <halocline/comm/halo_options.hpp>

namespace halocline {

/// The same on every rank. They change the time, never the result; what is left out is chosen.
struct StencilOptions {
  HaloOptions halo{};          ///< Its machine also gives the costs by which the depth is chosen, and the caches' size.
  std::optional<int> depth{};  ///< Steps between exchanges.
  std::optional<int> pass_steps{};     ///< The most steps in one trip through memory; 1 for plain sweeps.
  std::optional<double> tile_bytes{};  ///< What a thread's tile may keep in the caches.
};

/// What a Stencil has chosen.
struct StencilPlan {
  int depth = 1;
  int pass_steps = 1;
  double tile_bytes = 0;
};

}  // namespace halocline
