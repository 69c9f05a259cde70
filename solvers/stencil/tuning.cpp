#include <algorithm>
#include <set>

#include <halocline/comm/hardware.hpp>
#include <halocline/comm/link_probe.hpp>
#include <halocline/mpi_models/device_work.hpp>
#include <halocline/mpi_models/transport_choice.hpp>
#include <halocline/solvers/stencil_costs.hpp>

#include "detail/rounds.hpp"

namespace halocline::stencil {
namespace {

/// Depths that divide the steps about evenly, and keep the job's memory near that of its fields and their second
/// copies. If the nodes are known to have `node_bytes` in all, and that is ample, ghosts may add half as much again.
std::set<int> candidate_depths(const Job& job, const Decomposition& decomposition, double node_bytes = 0) {
  const Index steps = std::max<Index>(job.steps, 1);
  if (job.depth) return {static_cast<int>(std::min<Index>(*job.depth, steps))};

  const double least_bytes = 2 * static_cast<double>(job.form.fields.size()) * job.form.scalar_bytes *
                             static_cast<double>(decomposition.domain().cells());
  const double allowed_bytes = (node_bytes > 3 * least_bytes ? 1.5 : job.memory_allowance) * least_bytes + 30e6;
  std::set<int> depths{1};
  for (const Index most : {2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128}) {
    if (most > 2 * Index{job.blocking.steps} && !exchanges(job.form, decomposition)) break;
    // An even number of rounds ends in the caller's fields.
    for (const Index rounds : {divide_up(steps, most), 2 * divide_up(steps, 2 * most)}) {
      const auto depth = static_cast<int>(divide_up(steps, rounds));
      if (total_memory_bytes(job, decomposition, depth) <= allowed_bytes) depths.insert(depth);
    }
  }
  return depths;
}

bool has_all_links(const Machine& machine, const Placement& placement) {
  const auto has = [&](Mechanism mechanism) { return machine.link_for(mechanism) != nullptr; };
  const int nodes = node_count(placement);
  return (nodes == 1 || has(Mechanism::network)) &&
         (nodes == std::ssize(placement) || (has(Mechanism::shared) && has(Mechanism::window)));
}

/// The slowest link sets the pace, so its cost may stand for all. Collective.
Machine time_links(const Job& job, const Decomposition& decomposition, const Communicator& world) {
  std::vector<int> peers;
  const auto phases = halo_phases(decomposition, world.rank(), {.width = halo_shape(job.form, 1).width});
  for (const Neighbour& neighbour : phases.front()) {
    if (neighbour.rank != world.rank()) peers.push_back(neighbour.rank);
  }
  Machine machine;
  machine.links[Mechanism::network].one_way.segments = {try_links(world, peers)};
  return machine;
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

Tuning choose_tuning(const Job& job, const Decomposition& decomposition, const Machine& machine,
                     const Placement& placement, const PredictionOptions& options) {
  const std::set<int> ranks = telling_ranks(decomposition, placement);
  const bool only_messages = options.homogeneous && job.transport == Transport::automatic;
  Tuning best{.transport = only_messages ? Transport::message : job.transport, .machine = &machine};
  double least = HUGE_VAL;
  for (const int depth : candidate_depths(job, decomposition, machine.memory_bytes_per_node * node_count(placement))) {
    const Schedule schedule = make_schedule(job, decomposition, {depth, best.transport}, placement[0].threads);
    double seconds = 0;
    for (const int rank : ranks)
      seconds = std::max(seconds, estimate_in_step(schedule, rank, placement, machine, options));
    if (seconds > 5 * least) break;  // the ghosts have outgrown the block
    if (seconds < least * (1 - 1e-9)) {
      least = seconds;
      best.depth = depth;
    }
  }
  return best;
}

Transport predict_transport(const Job& job, const Decomposition& decomposition, const Tuning& tuning,
                            const Placement& placement) {
  if (tuning.transport != Transport::automatic) return tuning.transport;
  const bool only_messages_known =
      tuning.machine->link_for(Mechanism::window) == nullptr && tuning.machine->link_for(Mechanism::shared) != nullptr;
  if (only_messages_known || node_count(placement) == decomposition.ranks()) return Transport::message;
  for (int rank = 0; rank < decomposition.ranks(); ++rank) {
    for (const HaloPhase& phase : halo_phases(decomposition, rank, halo_shape(job.form, tuning.depth), job.order)) {
      for (const auto& [peer, sends, receives] : phase) {
        if (peer == rank || placement[peer].node != placement[rank].node) continue;
        const Index bytes = std::max(cells_in(sends), cells_in(receives)) * travelling_bytes(job.form, tuning.depth);
        const TransportChoice choice = choose_transport(*tuning.machine, placement[rank], placement[peer], bytes);
        if (choice.transport == Transport::window) return Transport::window;
      }
    }
  }
  return Transport::message;
}

Tuning try_tuning(const Job& job, const Decomposition& decomposition, const Communicator& world, const Machine* links,
                  double slowness) {
  if (const auto depths = candidate_depths(job, decomposition); depths.size() == 1)
    return {*depths.begin(), job.transport, links};

  const Placement& placement = world.topology().placement;
  const bool timed = links == nullptr || !has_all_links(*links, placement);
  Machine machine = timed ? time_links(job, decomposition, world) : *links;
  machine.compute.clear();
  const Box block = decomposition.block_of(*telling_ranks(decomposition, placement).begin());
  for (const int steps : job.measured_steps) {
    const Pass pass{block, block, steps};
    const int threads = placement[0].threads;
    const double updates = std::max(busiest_updates(job.form, pass, job.blocking.tile_bytes, threads), 1.0);
    const double seconds = slowness * rough_seconds(job.form, pass, job.blocking.tile_bytes, threads);
    machine.compute[job.compute_kind(steps)] = {{.seconds_per_unit = seconds / updates}};
  }
  // A GPU goes at the speed of its memory, and every copy and launch takes microseconds.
  const double cell_bytes = static_cast<double>(job.form.fields.size() + 1) * job.form.scalar_bytes;
  for (const auto& [kind, seconds] : {std::pair<std::string, double>{job.device_kind(), 6e-13 * cell_bytes},
                                      {device::launch_kind, 4e-6},
                                      {device::wait_kind, 1e-5},
                                      {device::copy_kind, 2e-12},
                                      {device::to_host_kind, 5e-11},
                                      {device::from_host_kind, 5e-11},
                                      {std::string(copy_kind), 5e-11}})
    machine.compute[kind] = {{.seconds_per_unit = seconds}};
  return {choose_tuning(job, decomposition, machine, placement, {.homogeneous = timed}).depth, job.transport, links};
}

int best_tiled_steps(const Form& form, const Box& block, Index most, double tile_bytes, int threads) {
  int best = 1;
  double least = HUGE_VAL;
  most = std::min<Index>(most, most_tiled_steps(form));
  for (const Index wanted : {2, 3, 4, 6, 8, 12, 16, 24, 32, 48}) {
    const auto steps = static_cast<int>(std::min(wanted, most));
    if (steps < 2) break;
    if (const double seconds = rough_seconds(form, {block, block, steps}, tile_bytes, threads) / steps;
        seconds < least) {
      least = seconds;
      best = steps;
    }
  }
  return best;
}

double cache_bytes_per_core(const Machine* machine) {
  if (machine != nullptr && machine->cache_bytes_per_node > 0 && machine->cores_per_node > 0)
    return machine->cache_bytes_per_node / machine->cores_per_node;
  static const Hardware hardware = local_hardware();
  return static_cast<double>(hardware.cache_bytes) / hardware.cores;
}

// A core also has a cache of its own. And a virtual machine shows a cache that it shares with others.
double safe_tile_bytes(double cache_bytes_per_core) {
  return std::clamp(cache_bytes_per_core, 1.5e6, Blocking{}.tile_bytes);
}

}  // namespace halocline::stencil
