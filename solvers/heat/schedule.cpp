#include <bit>

#include <fmt/format.h>

#include <halocline/mpi_models/device_work.hpp>
#include <halocline/solvers/heat/costs.hpp>

#include "detail/rounds.hpp"

namespace halocline::heat {
namespace {

/// The updates that a stage cannot do without: its box's, and those of the ghosts that they depend on.
double essential_updates(const DiffusionPass& stage) {
  double updates = 0;
  for (int margin = 0; margin < stage.steps; ++margin)
    updates += static_cast<double>(grow(stage.box, margin, stage.domain).cells());
  return updates;
}

class RankProgram {
 public:
  RankProgram(const Problem& problem, const Tuning& tuning, const Decomposition& decomposition, int rank, int threads)
      : dimensions_(problem.dimensions()),
        on_device_(problem.on_device),
        transport_(tuning.transport),
        rank_(rank),
        threads_(threads) {
    const HaloShape shape = halo_shape(tuning.depth);
    phases_ = halo_phases(decomposition, rank, shape, halo_order(problem));
    working_set_bytes_ = 2.0 * sizeof(double) * static_cast<double>(padded_block(decomposition, rank, shape).cells());
  }

  [[nodiscard]] Program of(const Round& round) const {
    Program program;
    if (round.stages.empty()) return program;
    program.reserve(24);  // for six neighbours
    for (const HaloPhase& phase : phases_) {
      if (on_device_) {
        device::append_halo_start(phase, rank_, sizeof(double), transport_, program);
      } else {
        append_halo_start(phase, rank_, sizeof(double), transport_, working_set_bytes_, program);
      }
      append_pass(round.interior, round.stages.front(), program);  // empty if there are several phases
      if (on_device_) {
        device::append_halo_finish(phase, rank_, sizeof(double), program);
      } else {
        program.emplace_back(op::Wait{});
      }
    }
    if (on_device_) device::append_fence(program);
    for (const DiffusionPass& pass : round.boundary) append_pass(pass, round.stages.front(), program);
    for (const DiffusionPass& stage : std::span(round.stages).subspan(1)) append_pass(stage, stage, program);
    return program;
  }

 private:
  /// An update costs its arithmetic plus a share, 1 / steps, of the trip through memory. So between two measured
  /// numbers of steps, its cost is linear in 1 / steps.
  void append_pass(const DiffusionPass& pass, const DiffusionPass& stage, Program& program) const {
    if (pass.box.empty()) return;
    const double work =
        essential_updates(stage) * static_cast<double>(pass.box.cells()) / static_cast<double>(stage.box.cells());
    if (on_device_) {
      return device::append_queued(
          {device_kind(dimensions_), static_cast<double>(pass.box.cells()), working_set_bytes_, work}, program);
    }
    const double units = busiest_thread_updates(dimensions_, pass, threads_);
    const auto fewer = static_cast<int>(std::bit_floor(static_cast<unsigned>(pass.steps)));
    const double weight = 2.0 * fewer / pass.steps - 1;
    for (const auto& [steps, share] : {std::pair(fewer, weight), std::pair(2 * fewer, 1 - weight)}) {
      if (share > 0)
        program.emplace_back(
            op::Compute{compute_kind(dimensions_, steps), share * units, working_set_bytes_, share * work, share});
    }
  }

  int dimensions_;
  bool on_device_;
  Transport transport_;
  int rank_;
  int threads_;
  std::vector<HaloPhase> phases_;
  double working_set_bytes_ = 0;
};

}  // namespace

std::string compute_kind(int dimensions, int steps) { return fmt::format("heat/{}d/{}", dimensions, steps); }

std::string device_kind(int dimensions) { return fmt::format("{}/heat/{}d", device::kinds, dimensions); }

Schedule make_schedule(const Problem& problem, const Decomposition& decomposition, const Tuning& tuning, int threads) {
  const auto program_of = [=](int rank) {
    const RankProgram rank_program(problem, tuning, decomposition, rank, threads);
    Program program;
    for (const Round& round : plan_rounds(problem, decomposition, rank, tuning.depth)) {
      program.emplace_back(op::Repeat{.count = round.count, .body = rank_program.of(round)});
    }
    return program;
  };
  return {.ranks = decomposition.ranks(),
          .total_work = static_cast<double>(decomposition.domain().cells()) * static_cast<double>(problem.steps),
          .program_of = program_of,
          .uniform = true};
}

}  // namespace halocline::heat
