#include <algorithm>
#include <set>

#include <halocline/comm/link_probe.hpp>
#include <halocline/mpi_models/device_work.hpp>
#include <halocline/mpi_models/transport_choice.hpp>
#include <halocline/solvers/heat/costs.hpp>

#include "detail/rounds.hpp"

namespace halocline::heat {
namespace {

/// Depths that divide the steps about evenly, and keep the job's memory near that of its two fields. If the nodes are
/// known to have `node_bytes` in all, and that is ample, ghosts may add half as much again.
std::set<int> candidate_depths(const Problem& problem, const Decomposition& decomposition, double node_bytes = 0) {
  const Index steps = std::max<Index>(problem.steps, 1);
  if (problem.depth) return {static_cast<int>(std::min<Index>(*problem.depth, steps))};

  const double field_bytes = sizeof(double) * static_cast<double>(decomposition.domain().cells());
  const double allowed_bytes = (node_bytes > 6 * field_bytes ? 3 : 2.15) * field_bytes + 30e6;
  std::set<int> depths{1};
  for (const Index most : {2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128}) {
    const auto depth = static_cast<int>(divide_up(steps, divide_up(steps, most)));
    if (total_memory_bytes(decomposition, depth) <= allowed_bytes) depths.insert(depth);
  }
  return depths;
}

/// Ranks that between them meet the worst: the largest block, the most neighbours, and the most of them on other nodes.
std::set<int> telling_ranks(const Decomposition& decomposition, const Placement& placement) {
  Point inner{};
  for (int axis = 0; axis < max_dimensions; ++axis) inner[axis] = decomposition.filled_blocks(axis) > 2 ? 1 : 0;
  const auto far_neighbours = [&](int rank) {
    if (decomposition.block_of(rank).empty()) return 0;
    int count = 0;
    for (int axis = 0; axis < decomposition.dimensions(); ++axis) {
      for (const int side : {-1, +1}) {
        Point other = decomposition.position_of(rank);
        const Index filled = decomposition.filled_blocks(axis);
        other[axis] = decomposition.periodic(axis) ? (other[axis] + side + filled) % filled
                                                   : std::clamp<Index>(other[axis] + side, 0, filled - 1);
        count += placement[decomposition.rank_at(other)].node != placement[rank].node ? 1 : 0;
      }
    }
    return count;
  };
  std::pair<int, int> farthest{0, decomposition.rank_at(inner)};
  for (int rank = 0; rank < decomposition.ranks(); ++rank) {
    if (const int count = far_neighbours(rank); count > farthest.first) farthest = {count, rank};
  }
  return {decomposition.rank_at(inner), farthest.second};
}

}  // namespace

Tuning choose_tuning(const Problem& problem, const Decomposition& decomposition, const Machine& machine,
                     const Placement& placement, const PredictionOptions& options) {
  const std::set<int> ranks = telling_ranks(decomposition, placement);
  const bool only_messages = options.homogeneous && problem.transport == Transport::automatic;
  Tuning best{.transport = only_messages ? Transport::message : problem.transport, .machine = &machine};
  double least = HUGE_VAL;
  for (const int depth :
       candidate_depths(problem, decomposition, machine.memory_bytes_per_node * node_count(placement))) {
    const Schedule schedule = make_schedule(problem, decomposition, {depth, best.transport}, placement[0].threads);
    double seconds = 0;
    for (const int rank : ranks)
      seconds = std::max(seconds, estimate_in_step(schedule, rank, placement, machine, options));
    if (seconds > 3 * least) break;  // the ghosts have outgrown the block
    if (seconds < least * (1 - 1e-9)) {
      least = seconds;
      best.depth = depth;
    }
  }
  return best;
}

Transport predict_transport(const Problem& problem, const Decomposition& decomposition, const Tuning& tuning,
                            const Placement& placement) {
  if (tuning.transport != Transport::automatic) return tuning.transport;
  const bool only_messages_known =
      tuning.machine->link_for(Mechanism::window) == nullptr && tuning.machine->link_for(Mechanism::shared) != nullptr;
  if (only_messages_known || node_count(placement) == decomposition.ranks()) return Transport::message;
  for (int rank = 0; rank < decomposition.ranks(); ++rank) {
    for (const HaloPhase& phase : halo_phases(decomposition, rank, halo_shape(tuning.depth), halo_order(problem))) {
      for (const auto& [peer, sends, receives] : phase) {
        if (peer == rank || placement[peer].node != placement[rank].node) continue;
        const Index bytes = std::max(cells_in(sends), cells_in(receives)) * Index{sizeof(double)};
        const TransportChoice choice = choose_transport(*tuning.machine, placement[rank], placement[peer], bytes);
        if (choice.transport == Transport::window) return Transport::window;
      }
    }
  }
  return Transport::message;
}

Tuning try_tuning(const Problem& problem, const Decomposition& decomposition, const Communicator& world) {
  if (const auto depths = candidate_depths(problem, decomposition); depths.size() == 1)
    return {*depths.begin(), problem.transport};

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
  // A GPU is not tried. It goes at the speed of its memory, and every copy and launch takes microseconds.
  for (const auto& [kind, seconds] : {std::pair<std::string, double>{device_kind(dimensions), 1e-11},
                                      {device::launch_kind, 4e-6},
                                      {device::wait_kind, 1e-5},
                                      {device::copy_kind, 2e-12},
                                      {device::to_host_kind, 5e-11},
                                      {device::from_host_kind, 5e-11}})
    machine.compute[kind] = {{.seconds_per_unit = seconds}};
  machine.compute[std::string(copy_kind)] = {{.seconds_per_unit = 2 * update_seconds / sizeof(double)}};
  return {choose_tuning(problem, decomposition, machine, world.topology().placement, {.homogeneous = true}).depth,
          problem.transport};
}

}  // namespace halocline::heat
