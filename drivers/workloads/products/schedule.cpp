#include "schedule.hpp"

#include <cmath>

#include <halocline/comm/link_probe.hpp>

#include "costs.hpp"

namespace halocline::drivers::matmul {
namespace {

constexpr const char* gemm_kinds = "matmul";
constexpr const char* gemv_kind = "matmul/1";

/// Narrower ones are slow on every BLAS, though a cost that was typed by hand does not show it.
constexpr Index narrowest_auto_panel = 16;

Program multiplying(const Operands& operands, const Placement& placement, int rank, Index columns) {
  const products::ProductShape shape{operands.blocks(static_cast<int>(placement.size())).count(rank), operands.depth,
                                     columns};
  Program program;
  if (columns == 1) {
    append_gemv(gemv_kind, shape, placement[rank].threads, program);
  } else {
    append_gemm(gemm_kinds, shape, placement[rank].threads, program);
  }
  return program;
}

}  // namespace

Schedule make_schedule(const Operands& operands, const Tuning& tuning, const Placement& placement) {
  const auto ranks = static_cast<int>(placement.size());
  const auto program_of = [=, chain = tuning.chain(placement)](int rank) {
    Program program;
    append_scatter(operands.blocks(ranks), rank, program);
    program.emplace_back(op::Wait{});
    const auto work_on = [&](Index bytes) {
      return multiplying(operands, placement, rank, bytes / operands.line_bytes());
    };
    append_pipeline(chain, rank, tuning.stream(operands), work_on, program);
    return program;
  };
  return {ranks, operands.multiply_adds(), program_of};
}

std::function<double(int rank)> memory_of_ranks(const Operands& operands, const Tuning& tuning,
                                                const Placement& placement) {
  return [=, ranks = static_cast<int>(placement.size()), chain = tuning.chain(placement)](int rank) {
    const Index numbers =
        operands.held_rows(rank, ranks) * operands.depth + operands.blocks(ranks).count(rank) * operands.columns;
    return static_cast<double>(numbers) * sizeof(double) +
           static_cast<double>(chain.held_bytes(rank, tuning.stream(operands)));
  };
}

Index choose_panel(const Operands& operands, const Chain& chain, const Machine& machine, const Placement& placement,
                   const PredictionOptions& options) {
  // Like a link, a kind of product can be chosen only if the machine has its cost.
  if (!options.work_seconds && machine.compute_samples(std::string(gemm_kinds) + "/64").empty() &&
      machine.compute.contains(gemv_kind))
    return 1;

  PerMechanism<double> hops;
  for (const Station& station : std::span(chain.stations()).subspan(1)) {
    const Seat& from = placement[chain.upstream_of(station.front())];
    ++hops[options.homogeneous ? Mechanism::network
                               : mechanism_between(from, placement[station.front()], Transport::message)];
  }

  // The first panel goes down the whole chain. The others follow at the pace of the slowest link, or of the cores.
  const auto seconds_with = [&](Index width) {
    const Schedule one_panel{static_cast<int>(placement.size()), operands.multiply_adds(),
                             [&](int rank) { return multiplying(operands, placement, rank, width); }};
    const double multiply = estimate_in_step(one_panel, 0, placement, machine, options);
    const Index bytes = width * operands.line_bytes();
    double fill = 0;
    double pace = multiply;
    for (const Mechanism mechanism : all_mechanisms) {
      const Link* const link = machine.link_for(mechanism);
      if (hops[mechanism] == 0 || link == nullptr) continue;
      const double hop = link->one_way.seconds(bytes);
      const double busy = mechanism != Mechanism::network ? hop
                          : link->overhead                ? link->overhead->seconds(bytes) / 2
                                                          : 0;
      fill += hops[mechanism] * hop;
      pace = std::max({pace, hop, multiply + busy});
    }
    return fill + (static_cast<double>(operands.columns) / static_cast<double>(width) - 1) * pace + multiply;
  };

  Index best = operands.columns;
  if (chain.stations().size() == 1) return best;
  double least = seconds_with(best);
  for (Index panels = 2; operands.columns / panels >= narrowest_auto_panel; panels += divide_up(panels, 3)) {
    const Index width = divide_up(divide_up(operands.columns, panels), 8) * 8;  // whole tiles of the BLAS's kernel
    if (const double seconds = seconds_with(width); seconds < 0.995 * least) {
      least = seconds;
      best = width;
    }
  }
  return best;
}

Index try_panel(const Operands& operands, const Chain& chain, const Communicator& world) {
  if (chain.stations().size() == 1) return operands.columns;
  std::vector<int> peers{chain.upstream_of(world.rank()), chain.downstream_of(world.rank())};
  std::erase(peers, Chain::nobody);
  Machine machine;
  machine.links[Mechanism::network].one_way.segments = {try_links(world, peers)};
  products::try_gemm(gemm_kinds, world, machine);
  machine.compute[gemv_kind] = {{}};  // only a B of one column uses it, which leaves no choice
  return choose_panel(operands, chain, machine, world.topology().placement, {.homogeneous = true});
}

Calibration make_calibration(Backend backend, const std::vector<double>& working_set_bytes) {
  return [columns = products::calibrate_gemv(gemv_kind, backend, working_set_bytes),
          panels = products::calibrate_gemm(gemm_kinds, backend, working_set_bytes)](const CostTimer& time) {
    columns(time);
    panels(time);
  };
}

}  // namespace halocline::drivers::matmul
