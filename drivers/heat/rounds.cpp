#include "heat/rounds.hpp"

namespace halocline::drivers::heat {
namespace {

Round plan_round(const Problem& problem, const Decomposition& decomposition, int rank, int depth, int steps,
                 Index count) {
  Round round{.count = count};
  const Box block = decomposition.block_of(rank);
  if (block.empty()) return round;
  const Box domain =
      problem.periodic ? padded_block(decomposition, rank, halo_shape(decomposition, depth)) : decomposition.domain();

  const Index stages = divide_up(steps, max_pass_steps(problem.dimensions()));
  for (Index stage = 0; stage < stages; ++stage) {
    const Index done = even_cut(steps, stages, stage + 1);
    round.stages.push_back({.box = grow(block, steps - done, domain),
                            .domain = domain,
                            .steps = static_cast<int>(done - even_cut(steps, stages, stage))});
  }

  const DiffusionPass& first = round.stages.front();
  round.interior = first;
  round.interior.box = problem.phased ? Box{} : independent_part(decomposition, rank, first.box, first.steps);
  for (const Box& box : subtract(first.box, round.interior.box)) round.boundary.push_back({box, domain, first.steps});
  return round;
}

}  // namespace

HaloShape halo_shape(const Decomposition& decomposition, int depth) {
  // The kernel supplies the zeros beyond the grid itself, so an axis needs ghosts only for other cells of the grid.
  HaloShape shape{.width = 0, .corners = depth > 1};
  for (int axis = 0; axis < decomposition.dimensions(); ++axis) {
    const Index extent = decomposition.domain().extent(axis);
    const Index others = extent - extent / decomposition.filled_blocks(axis);
    shape.width[axis] = decomposition.periodic(axis) ? depth : std::min<Index>(depth, others);
  }
  return shape;
}

std::vector<Round> plan_rounds(const Problem& problem, const Decomposition& decomposition, int rank, int depth) {
  std::vector<Round> rounds;
  if (problem.steps >= depth)
    rounds.push_back(plan_round(problem, decomposition, rank, depth, depth, problem.steps / depth));
  if (const auto left = static_cast<int>(problem.steps % depth); left > 0)
    rounds.push_back(plan_round(problem, decomposition, rank, depth, left, 1));
  return rounds;
}

double memory_bytes(const Decomposition& decomposition, int rank, int depth) {
  const Box block = decomposition.block_of(rank);
  const Box padded = padded_block(decomposition, rank, halo_shape(decomposition, depth));
  double cells = 1;
  for (const Index extent : padded.extents()) cells *= static_cast<double>(extent);
  return 2 * sizeof(double) * (cells + (cells - static_cast<double>(block.cells())));
}

}  // namespace halocline::drivers::heat
