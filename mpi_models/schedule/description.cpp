#include <cmath>
#include <map>

#include <halocline/mpi_models/block_placement.hpp>
#include <halocline/mpi_models/description.hpp>

namespace halocline::app {
namespace {

/// By which streamed bytes count as work beside seconds, where only proportions matter.
constexpr double nominal_seconds_per_byte = 1e-10;

double work_per_cell(const Phase& phase) {
  return phase.seconds_per_cell + phase.streamed_bytes_per_cell * nominal_seconds_per_byte;
}

Index times_of(const Phase& phase, Index steps) { return steps / phase.every * phase.repeat; }

HaloShape widest_halo(const Description& app) {
  HaloShape shape{.width = 0};
  for (const Phase& phase : app.phases) {
    for (int axis = 0; axis < max_dimensions; ++axis)
      shape.width[axis] = axis < std::ssize(app.extents) ? std::max(shape.width[axis], phase.halo.width[axis]) : 0;
  }
  return shape;
}

class RankProgram {
 public:
  RankProgram(const Description& app, const Decomposition& decomposition, int rank, int threads)
      : app_(app),
        decomposition_(decomposition),
        rank_(rank),
        threads_(app.threaded ? threads : 1),
        idle_factor_(static_cast<double>(threads) / threads_),
        bytes_(memory_bytes(app, decomposition, rank)) {}

  void append(const Phase& phase, Program& program) const {
    const Index early = phase.overlaps ? interior_of(decomposition_, rank_, phase.halo).cells() : 0;
    for (const HaloPhase& transfers : halo_phases(decomposition_, rank_, phase.halo, phase.order)) {
      const std::size_t first = program.size();
      append_halo_start(transfers, rank_, phase.fields * phase.field_bytes, app_.transport, bytes_, program);
      for (Operation& operation : std::span(program).subspan(first)) {
        if (auto* const send = std::get_if<op::Send>(&operation)) send->polled = phase.polls || !phase.overlaps;
      }
      append_pass(phase, early, program);
      program.emplace_back(op::Wait{});
    }
    append_pass(phase, decomposition_.block_of(rank_).cells() - early, program);
    for (op::Collective collective : phase.collectives) {
      collective.group = {.count = decomposition_.ranks()};
      program.emplace_back(collective);
    }
  }

 private:
  void append_pass(const Phase& phase, Index cells, Program& program) const {
    const double busiest_share = phase.serial_fraction + (1 - phase.serial_fraction) / threads_;  // Amdahl
    double dispatches = threads_ > 1 ? 1 : 0;
    const auto add = [&](std::string_view kind, double units_per_cell, double work_per_unit, double working_set_bytes) {
      const double units = static_cast<double>(cells) * units_per_cell;
      if (units == 0) return;
      program.emplace_back(op::Compute{std::string(kind), units * busiest_share, working_set_bytes,
                                       units * work_per_unit, std::exchange(dispatches, 0),
                                       busiest_share * threads_ * idle_factor_});
    };
    // A copied byte is read and written.
    add(seconds_kind, phase.seconds_per_cell, 1, bytes_);
    add(copy_kind, phase.streamed_bytes_per_cell / 2, 2 * nominal_seconds_per_byte, bytes_);

    // A thread sweeps along the first axis, and reads each layer again for each of its neighbours. That comes from the
    // cache only while so many layers fit there.
    const Box block = decomposition_.block_of(rank_);
    const auto again = static_cast<double>(phase.halo.below(0) + phase.halo.above(0));
    const auto cell_bytes = static_cast<double>(phase.stencil_fields * phase.field_bytes);
    const double layer_cells =
        static_cast<double>(block.cells()) / static_cast<double>(std::max<Index>(block.extent(0), 1));
    add(copy_kind, again * cell_bytes / 2, 0, threads_ * (again + 1) * layer_cells * cell_bytes);
  }

  const Description& app_;
  const Decomposition& decomposition_;
  int rank_;
  int threads_;         // that the program uses
  double idle_factor_;  // the rank's cores for each of those
  double bytes_;
};

}  // namespace

Decomposition decompose(const Description& app, const Placement& placement) {
  const auto ranks = static_cast<int>(placement.size());
  PerAxis<Index> blocks = 0;
  for (int axis = 0; axis < std::ssize(app.blocks); ++axis) blocks[axis] = app.blocks[axis];
  if (!app.node_aware) return {app.extents, ranks, app.periodic, blocks};
  return place_blocks(Decomposition::alternatives(app.extents, ranks, app.periodic, blocks, {}), placement,
                      widest_halo(app));
}

Schedule make_schedule(const Description& app, const Decomposition& decomposition, int threads) {
  Schedule schedule{.ranks = decomposition.ranks(), .uniform = true};
  if (app.threaded && threads > 1) {
    const double doublings = std::log2(threads);
    schedule.doubts.push_back(
        {"the program's threads share all its work but the serial_fraction; if it has none, say "
         "threaded = false",
         0.01 * doublings, 0.04 * doublings});
  }
  for (const Phase& phase : app.phases) {
    schedule.total_work += work_per_cell(phase) * static_cast<double>(times_of(phase, app.steps)) *
                           static_cast<double>(decomposition.domain().cells());
  }
  // Phases that happen equally often share a loop, and the loops follow each other. That keeps every count, and lets
  // the simulator skip ahead in each.
  schedule.program_of = [=](int rank) {
    const RankProgram rank_program(app, decomposition, rank, threads);
    std::map<Index, Program> loops;
    for (const Phase& phase : app.phases) rank_program.append(phase, loops[times_of(phase, app.steps)]);
    Program program;
    for (auto& [times, body] : loops) program.emplace_back(op::Repeat{times, std::move(body)});
    return program;
  };
  return schedule;
}

double memory_bytes(const Description& app, const Decomposition& decomposition, int rank) {
  if (decomposition.block_of(rank).empty()) return 0;
  return app.bytes_per_cell * static_cast<double>(padded_block(decomposition, rank, widest_halo(app)).cells());
}

}  // namespace halocline::app
