#include <halocline/comm/link_probe.hpp>
#include <halocline/kernels/product/portable_product.hpp>
#include <halocline/mpi_models/device_work.hpp>
#include <halocline/solvers/products/schedule.hpp>

#include "detail/costs.hpp"

namespace halocline::products {
namespace {

constexpr const char* gemm_kinds = "matmul";
constexpr const char* gemv_kind = "matmul/1";
constexpr const char* matvec_kind = "matvec";

/// Narrower ones are slow on every BLAS, though a cost that was typed by hand does not show it.
constexpr Index narrowest_auto_panel = 16;

void append_pageable(Index numbers, Program& program) {
  const double bytes = static_cast<double>(numbers) * sizeof(double);
  device::append_queued({device::pageable_kind, bytes, 2 * bytes}, program);
}

/// As a DeviceMultiplier takes them. Turning them costs little beside the way there.
void append_rows_to_device(const Shape& block, Program& program) { append_pageable(block.rows * block.depth, program); }

void append_on_device(const Shape& block, Program& program) {
  if (block.rows == 0) return;
  append_pageable(block.columns * block.depth, program);
  device::append_queued({device_kind(block.columns), block.multiply_adds(),
                         static_cast<double>(block.rows * block.line_bytes()), block.multiply_adds()},
                        program);
  append_pageable(block.columns * block.rows, program);
  device::append_fence(program);
}

Program multiplying(const Shape& shape, const Placement& placement, int rank, Index columns) {
  const Shape block{shape.blocks(static_cast<int>(placement.size())).count(rank), shape.depth, columns};
  Program program;
  if (shape.on_device) {
    append_on_device(block, program);
  } else if (columns == 1) {
    append_gemv(gemv_kind, block, placement[rank].threads, program);
  } else {
    append_gemm(gemm_kinds, block, placement[rank].threads, program);
  }
  return program;
}

}  // namespace

std::string device_kind(Index columns) {
  return std::string(device::kinds) + (columns < product::least_broad_columns ? "/matvec" : "/matmul");
}

Schedule pipelined_schedule(const Shape& shape, const Tuning& tuning, const Placement& placement) {
  const auto ranks = static_cast<int>(placement.size());
  const auto program_of = [=, chain = tuning.chain(placement)](int rank) {
    Program program;
    append_scatter(shape.blocks(ranks), rank, program);
    program.emplace_back(op::Wait{});
    if (shape.on_device) append_rows_to_device({shape.blocks(ranks).count(rank), shape.depth}, program);
    const auto work_on = [&](Index bytes) { return multiplying(shape, placement, rank, bytes / shape.line_bytes()); };
    append_pipeline(chain, rank, tuning.stream(shape), work_on, program);
    return program;
  };
  return {ranks, shape.multiply_adds(), program_of};
}

std::function<double(int rank)> pipelined_memory(const Shape& shape, const Tuning& tuning, const Placement& placement) {
  return [=, ranks = static_cast<int>(placement.size()), chain = tuning.chain(placement)](int rank) {
    const Index numbers = shape.held_rows(rank, ranks) * shape.depth + shape.blocks(ranks).count(rank) * shape.columns;
    return static_cast<double>(numbers) * sizeof(double) +
           static_cast<double>(chain.held_bytes(rank, tuning.stream(shape)));
  };
}

Index choose_panel(const Shape& shape, const Chain& chain, const Machine& machine, const Placement& placement,
                   const PredictionOptions& options) {
  // Like a link, a kind of product can be chosen only if the machine has its cost.
  if (!shape.on_device && !options.work_seconds && machine.compute_samples(std::string(gemm_kinds) + "/64").empty() &&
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
    const Schedule one_panel{static_cast<int>(placement.size()), shape.multiply_adds(),
                             [&](int rank) { return multiplying(shape, placement, rank, width); }};
    const double multiply = estimate_in_step(one_panel, 0, placement, machine, options);
    const Index bytes = width * shape.line_bytes();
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
    return fill + (static_cast<double>(shape.columns) / static_cast<double>(width) - 1) * pace + multiply;
  };

  Index best = shape.columns;
  if (chain.stations().size() == 1) return best;
  double least = seconds_with(best);
  for (Index panels = 2; shape.columns / panels >= narrowest_auto_panel; panels += divide_up(panels, 3)) {
    const Index width = divide_up(divide_up(shape.columns, panels), 8) * 8;  // whole tiles of the BLAS's kernel
    if (const double seconds = seconds_with(width); seconds < 0.995 * least) {
      least = seconds;
      best = width;
    }
  }
  return best;
}

Index try_panel(const Shape& shape, const Chain& chain, const Communicator& world) {
  if (chain.stations().size() == 1) return shape.columns;
  std::vector<int> peers{chain.upstream_of(world.rank()), chain.downstream_of(world.rank())};
  std::erase(peers, Chain::nobody);
  Machine machine;
  machine.links[Mechanism::network].one_way.segments = {try_links(world, peers)};
  try_gemm(gemm_kinds, world, machine);
  machine.compute[gemv_kind] = {{}};                          // only a B of one column uses it, which leaves no choice
  const Shape tried{shape.rows, shape.depth, shape.columns};  // on the host, which stands for any device
  return choose_panel(tried, chain, machine, world.topology().placement, {.homogeneous = true});
}

Calibration calibrate_pipelined(const AnySpace& any_space, const std::vector<double>& working_set_bytes) {
  return [columns = calibrate_gemv(gemv_kind, any_space, working_set_bytes),
          panels = calibrate_gemm(gemm_kinds, any_space, working_set_bytes)](const CostTimer& time) {
    columns(time);
    panels(time);
  };
}

/// The master multiplies its own block while the others' leave.
Schedule master_worker_schedule(const Shape& shape, const Placement& placement) {
  const auto ranks = static_cast<int>(placement.size());
  const auto program_of = [=](int rank) {
    Program program;
    append_broadcast(shape.line_bytes(), ranks, rank, program);
    append_scatter(shape.blocks(ranks), rank, program);
    if (rank != 0) program.emplace_back(op::Wait{});
    const Shape block{shape.blocks(ranks).count(rank), shape.depth, 1};
    if (shape.on_device) {
      append_rows_to_device(block, program);
      append_on_device(block, program);
    } else {
      append_gemv(matvec_kind, block, placement[rank].threads, program);
    }
    if (rank == 0) program.emplace_back(op::Wait{});
    append_gather(shape.numbers(ranks), rank, program);
    program.emplace_back(op::Wait{});
    return program;
  };
  return {ranks, shape.multiply_adds(), program_of};
}

std::function<double(int rank)> master_worker_memory(const Shape& shape, int ranks) {
  return [=](int rank) {
    return static_cast<double>(shape.held_rows(rank, ranks) + 1) * static_cast<double>(shape.depth + 1) *
           sizeof(double);
  };
}

Calibration calibrate_master_worker(const AnySpace& any_space, const std::vector<double>& working_set_bytes) {
  return calibrate_gemv(matvec_kind, any_space, working_set_bytes);
}

}  // namespace halocline::products
