#pragma once

// One rank's part in a heat job, as plain values. The run and the schedule both follow them.

#include <vector>

#include <halocline/kernels/diffusion_pass.hpp>
#include <halocline/mpi_models/halo_geometry.hpp>
#include <halocline/solvers/heat/problem.hpp>

namespace halocline::heat {

/// One exchange and the steps that its ghosts allow, `count` times over. All boxes are in global indices.
///
/// Each stage takes a box from one field to the other; the boxes shrink to the rank's block as the ghosts go stale.
struct Round {
  Index count = 0;
  std::vector<DiffusionPass> stages;
  /// The first stage, cut in two: what can be done during the exchange, and the rest.
  DiffusionPass interior;
  std::vector<DiffusionPass> boundary;
};

/// The kernel supplies the zeros beyond the grid itself.
inline HaloShape halo_shape(int depth) { return {.width = depth, .corners = depth > 1, .past_edges = false}; }

inline HaloOrder halo_order(const Problem& problem) { return problem.phased ? HaloOrder::shifts : HaloOrder::together; }

/// The full rounds, and then a shorter one if steps are left.
std::vector<Round> plan_rounds(const Problem& problem, const Decomposition& decomposition, int rank, int depth);

/// The `memory_bytes` of all ranks together.
double total_memory_bytes(const Decomposition& decomposition, int depth);

}  // namespace halocline::heat
