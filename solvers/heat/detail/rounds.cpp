#include "rounds.hpp"

#include <halocline/base/refusal.hpp>
#include <halocline/solvers/heat/costs.hpp>

namespace halocline::heat {
namespace {

Round plan_round(const Problem& problem, const Decomposition& decomposition, int rank, int depth, int steps,
                 Index count) {
  Round round{.count = count};
  const Box block = decomposition.block_of(rank);
  if (block.empty()) return round;
  const Box domain = padded_block(decomposition, rank, halo_shape(depth));

  const Index stages = divide_up(steps, problem.on_device ? 1 : max_pass_steps(problem.dimensions()));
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

/// Each ghost also passes through a sender's and a receiver's buffer.
double bytes_for(const Box& owned, double padded_cells) {
  return 2 * sizeof(double) * (2 * padded_cells - static_cast<double>(owned.cells()));
}

}  // namespace

void check_rate(double rate, int dimensions) {
  refuse_if(!(rate >= 0 && rate <= 0.5 / dimensions), "a rate of {} is unstable: in {}D it must be from 0 to 1/{}",
            rate, dimensions, 2 * dimensions);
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
  double cells = 1;
  for (const Index extent : padded_block(decomposition, rank, halo_shape(depth)).extents())
    cells *= static_cast<double>(extent);
  return bytes_for(decomposition.block_of(rank), cells);
}

double total_memory_bytes(const Decomposition& decomposition, int depth) {
  double cells = 1;
  for (int axis = 0; axis < decomposition.dimensions(); ++axis) {
    const Index cuts = decomposition.filled_blocks(axis) - (decomposition.periodic(axis) ? 0 : 1);
    cells *= static_cast<double>(decomposition.domain().extent(axis) + 2 * cuts * depth);
  }
  return bytes_for(decomposition.domain(), cells);
}

}  // namespace halocline::heat
