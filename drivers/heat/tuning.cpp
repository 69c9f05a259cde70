#include "heat/tuning.hpp"

#include <algorithm>
#include <set>

#include <halocline/comm/link_probe.hpp>

#include "heat/calibration.hpp"
#include "heat/rounds.hpp"
#include "heat/schedule.hpp"

namespace halocline::drivers::heat {
namespace {

/// Depths that divide the steps about evenly, and keep the job's memory near that of its two fields.
std::set<int> candidate_depths(const Problem& problem, const Decomposition& decomposition) {
  const Index steps = std::max<Index>(problem.steps, 1);
  if (problem.depth) return {static_cast<int>(std::min<Index>(*problem.depth, steps))};

  const double allowed_bytes = 2.15 * sizeof(double) * static_cast<double>(decomposition.domain().cells()) + 30e6;
  std::set<int> depths{1};
  for (const Index most : {2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128}) {
    const auto depth = static_cast<int>(divide_up(steps, divide_up(steps, most)));
    if (total_memory_bytes(decomposition, depth) <= allowed_bytes) depths.insert(depth);
  }
  return depths;
}

std::vector<Transport> candidate_transports(const Problem& problem, const Machine& machine, const Placement& placement,
                                            const PredictionOptions& options) {
  if (problem.transport) return {*problem.transport};
  if (options.homogeneous || node_count(placement) == std::ssize(placement)) return {Transport::message};
  std::vector<Transport> transports;
  if (machine.links.contains(Mechanism::window)) transports.push_back(Transport::window);
  if (machine.links.contains(Mechanism::shared) || machine.links.contains(Mechanism::cross_socket) ||
      transports.empty()) {
    transports.push_back(Transport::message);
  }
  return transports;
}

/// Ranks that between them meet the worst: the largest block, the most neighbours, and the edge of a node.
std::set<int> telling_ranks(const Decomposition& decomposition, const Placement& placement) {
  Point inner{};
  for (int axis = 0; axis < max_dimensions; ++axis) inner[axis] = decomposition.filled_blocks(axis) > 2 ? 1 : 0;
  const int inner_rank = decomposition.rank_at(inner);
  const auto other_node = [](const Seat& a, const Seat& b) { return a.node != b.node; };
  const auto edge = std::adjacent_find(placement.begin() + inner_rank, placement.end(), other_node);
  return {inner_rank, edge == placement.end() ? inner_rank : static_cast<int>(edge - placement.begin())};
}

}  // namespace

Tuning choose_tuning(const Problem& problem, const Machine& machine, const Placement& placement,
                     const PredictionOptions& options) {
  const Decomposition decomposition = problem.decompose(static_cast<int>(placement.size()));
  const std::set<int> ranks = telling_ranks(decomposition, placement);
  Tuning best;
  double least = HUGE_VAL;
  for (const Transport transport : candidate_transports(problem, machine, placement, options)) {
    double least_here = HUGE_VAL;
    for (const int depth : candidate_depths(problem, decomposition)) {
      const Tuning tuning{.depth = depth, .transport = transport};
      const Schedule schedule = make_schedule(problem, tuning, decomposition.ranks(), placement[0].threads);
      double seconds = 0;
      for (const int rank : ranks)
        seconds = std::max(seconds, estimate_in_step(schedule, rank, placement, machine, options));
      if (seconds > 3 * least_here) break;  // the ghosts have outgrown the block
      least_here = std::min(least_here, seconds);
      if (seconds < least * (1 - 1e-9)) {
        least = seconds;
        best = tuning;
      }
    }
  }
  return best;
}

Tuning try_tuning(const Problem& problem, const Context& context) {
  const Communicator& world = *context.world;
  const Placement& placement = world.topology().placement;
  const Decomposition decomposition = problem.decompose(world.size());
  const bool sharing = node_count(placement) < world.size();
  Problem settled = problem;
  settled.transport = problem.transport.value_or(sharing ? Transport::window : Transport::message);
  if (const auto depths = candidate_depths(problem, decomposition); depths.size() == 1)
    return {*depths.begin(), *settled.transport};

  // The slowest link sets the pace, so its cost may stand for all.
  std::vector<int> peers;
  const auto phases = halo_phases(decomposition, world.rank(), halo_shape(1));
  for (const Neighbour& neighbour : phases.front()) {
    if (neighbour.rank != world.rank()) peers.push_back(neighbour.rank);
  }
  Machine machine;
  machine.links[Mechanism::network].one_way.segments = {try_links(world, peers)};

  // A trial this small cannot leave the cache, so the trip through memory is a rule of thumb: it costs about two
  // updates in a single sweep, and three where the cells also pass through the tiles' scratch.
  const int dimensions = problem.dimensions();
  const double update_seconds = world.all_reduce(try_kernel(dimensions), Reduction::max);
  for (int steps = 1; steps <= max_pass_steps(dimensions); steps *= 2) {
    const double trip = steps == 1 ? 2 : 3;
    machine.compute[compute_kind(dimensions, steps)] = {{.seconds_per_unit = update_seconds * (1 + trip / steps)}};
  }
  machine.compute[std::string(copy_kind)] = {{.seconds_per_unit = 2 * update_seconds / sizeof(double)}};
  return choose_tuning(settled, machine, placement, {.homogeneous = true});
}

}  // namespace halocline::drivers::heat
