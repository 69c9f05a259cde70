#pragma once

// One rank's part in a heat job, as plain values. The run and the schedule both follow them.

#include <functional>
#include <span>
#include <vector>

#include <halocline/comm/halo.hpp>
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

inline HaloOptions halo_options(const Problem& problem, const Tuning& tuning) {
  return {.transport = tuning.transport,
          .order = halo_order(problem),
          .machine = tuning.machine != nullptr ? std::optional(*tuning.machine) : std::nullopt};
}

/// Throws InputError for one at which the steps are unstable.
void check_rate(double rate, int dimensions);

/// Collective. advance(pass, poll) takes a pass, in the fields' own indices, from `now` to `next`.
template <int Dim, class View, class Advance>
void take_rounds(Problem problem, Index steps, const Grid<Dim>& grid, int depth, Halo& halo, View& now, View& next,
                 const Advance& advance) {
  if (steps < 0) throw InputError("heat cannot take " + std::to_string(steps) + " steps");
  problem.steps = steps;
  const Point origin = grid.padded_block().lo;
  const auto take = [&](const DiffusionPass& pass, const std::function<void()>& poll) {
    advance(DiffusionPass{relative_to(pass.box, origin), relative_to(pass.domain, origin), pass.steps}, poll);
  };
  for (const Round& round : plan_rounds(problem, grid.decomposition(), grid.communicator().rank(), depth)) {
    for (Index i = 0; i < round.count && !round.stages.empty(); ++i) {
      auto exchange = halo.start(now);
      take(round.interior, [&exchange] { exchange.progress(); });
      exchange.finish();
      for (const DiffusionPass& pass : round.boundary) take(pass, {});
      std::swap(now, next);
      for (const DiffusionPass& stage : std::span(round.stages).subspan(1)) {
        take(stage, {});
        std::swap(now, next);
      }
    }
  }
}

/// The `memory_bytes` of all ranks together.
double total_memory_bytes(const Decomposition& decomposition, int depth);

}  // namespace halocline::heat
