#include <halocline/mpi_models/device_work.hpp>
#include <halocline/solvers/stencil_costs.hpp>

#include "detail/rounds.hpp"

namespace halocline::stencil {
namespace {

class RankProgram {
 public:
  RankProgram(const Job& job, const Tuning& tuning, const Decomposition& decomposition, int rank, int threads)
      : job_(job),
        tuning_(tuning),
        decomposition_(decomposition),
        rank_(rank),
        threads_(threads),
        block_(decomposition.block_of(rank)),
        storage_(storage_for(job, decomposition, tuning.depth)),
        shape_(halo_shape(job.form, tuning.depth)) {
    const Index copies = array_count(job.form, uses_tiles(job, tuning.depth));
    working_set_bytes_ = static_cast<double>(copies * job.form.scalar_bytes) *
                         static_cast<double>(padded_block(decomposition, rank, shape_).cells());
  }

  [[nodiscard]] Program whole() const {
    Program program;
    Index stages = 0;
    if (job_.steps > 0) append_constants(program);
    for (const Round& round : plan_rounds(job_, decomposition_, rank_, tuning_.depth)) {
      program.emplace_back(op::Repeat{.count = round.count, .body = of(round)});
      stages += round.count * std::ssize(round.stages);
    }
    // The results go back to the caller's fields, unless they have ended there.
    append_copy(static_cast<double>(block_.cells() * (storage_ == Storage::apart ? 2 : stages % 2)), program);
    return program;
  }

 private:
  /// Their ghosts travel once.
  void append_constants(Program& program) const {
    const auto count = std::ranges::count_if(job_.form.fields, [&](const FieldUse& field) {
      return field.role == Role::constant && (field.spread || tuning_.depth > 1);
    });
    if (count > 0) append_exchange(shape_, count * job_.form.scalar_bytes, nullptr, program);
  }

  [[nodiscard]] Program of(const Round& round) const {
    Program program;
    if (round.stages.empty()) return program;
    program.reserve(24);  // for six neighbours
    const HaloShape shape = shape_.no_deeper_than(halo_shape(job_.form, round.steps).width);
    if (storage_ == Storage::borrowed) {  // in every other round
      const Box core = intersect(widen(block_, job_.form.reach, -round.steps), block_);
      append_copy(static_cast<double>(block_.cells() - core.cells()) / 2, program);
    }
    append_exchange(shape, travelling_bytes(job_.form, tuning_.depth), &round, program);
    if (round.steps < tuning_.depth) weigh_as_planned(program);
    for (const Pass& pass : round.boundary) append_pass(pass, round.stages.front(), program);
    for (const Pass& stage : std::span(round.stages).subspan(1)) append_pass(stage, stage, program);
    return program;
  }

  /// With the round's interior meanwhile, which is empty if there are several phases.
  void append_exchange(const HaloShape& shape, Index cell_bytes, const Round* round, Program& program) const {
    for (const HaloPhase& phase : halo_phases(decomposition_, rank_, shape, job_.order)) {
      if (job_.on_device) {
        device::append_halo_start(phase, rank_, cell_bytes, tuning_.transport, program);
      } else {
        append_halo_start(phase, rank_, cell_bytes, tuning_.transport, working_set_bytes_, program);
      }
      if (round != nullptr) append_pass(round->interior, round->stages.front(), program);
      if (job_.on_device) {
        device::append_halo_finish(phase, rank_, cell_bytes, program);
      } else {
        program.emplace_back(op::Wait{});
      }
    }
    if (job_.on_device) device::append_fence(program);
  }

  /// A plan chooses each neighbour's transport once, by the bytes of a full round.
  void weigh_as_planned(Program& program) const {
    const std::vector<HaloPhase> phases = halo_phases(decomposition_, rank_, shape_, job_.order);
    auto phase = phases.begin();
    for (Operation& operation : program) {
      if (std::holds_alternative<op::Wait>(operation)) ++phase;
      auto* const send = std::get_if<op::Send>(&operation);
      if (send == nullptr) continue;
      const Neighbour& peer = *std::ranges::find(*phase, send->peer, &Neighbour::rank);
      send->reply_bytes =
          std::max(cells_in(peer.sends), cells_in(peer.receives)) * travelling_bytes(job_.form, tuning_.depth);
    }
  }

  /// Of so many cells of each field that changes.
  void append_copy(double cells, Program& program) const {
    const Index fields = std::ssize(job_.form.fields) - job_.form.count(Role::constant);
    const double bytes = cells * static_cast<double>(fields * job_.form.scalar_bytes);
    if (job_.on_device) return device::append_queued({device::copy_kind, bytes, working_set_bytes_}, program);
    if (bytes > 0) program.emplace_back(op::Compute{std::string(copy_kind), bytes / threads_, working_set_bytes_});
  }

  /// The updates that a stage cannot do without: its box's, and those of the ghosts that they depend on.
  [[nodiscard]] double essential_updates(const Pass& stage) const {
    double updates = 0;
    for (int margin = 0; margin < stage.steps; ++margin)
      updates += static_cast<double>(intersect(widen(stage.box, job_.form.reach, margin), stage.domain).cells());
    return updates;
  }

  /// An update costs its arithmetic plus a share, 1 / steps, of the trip through memory. So between two measured
  /// numbers of steps, its cost is linear in 1 / steps.
  void append_pass(const Pass& pass, const Pass& stage, Program& program) const {
    if (pass.box.empty()) return;
    const auto cells = static_cast<double>(pass.box.cells());
    const double work = essential_updates(stage) * cells / static_cast<double>(stage.box.cells());
    if (job_.on_device) return device::append_queued({job_.device_kind(), cells, working_set_bytes_, work}, program);

    const double units = busiest_updates(job_.form, pass, job_.blocking.tile_bytes, threads_);
    const double dispatches = useful_threads(pass, threads_) == threads_ ? 1 : 0;
    const auto after = std::ranges::upper_bound(job_.measured_steps, pass.steps);
    const int fewer = *std::prev(after);
    const int more = after == job_.measured_steps.end() ? fewer : *after;
    const double weight = more == fewer ? 1 : (1.0 * more / pass.steps - 1) / (1.0 * more / fewer - 1);
    for (const auto& [steps, share] : {std::pair(fewer, weight), std::pair(more, 1 - weight)}) {
      if (share > 0)
        program.emplace_back(
            op::Compute{job_.compute_kind(steps), share * units, working_set_bytes_, share * work, share * dispatches});
    }
  }

  const Job& job_;
  const Tuning& tuning_;
  const Decomposition& decomposition_;
  int rank_;
  int threads_;
  Box block_;
  Storage storage_;
  HaloShape shape_;
  double working_set_bytes_ = 0;
};

}  // namespace

std::string Job::device_kind() const { return std::string(device::kinds) + "/" + kind; }

Schedule make_schedule(const Job& job, const Decomposition& decomposition, const Tuning& tuning, int threads) {
  return {.ranks = decomposition.ranks(),
          .total_work = static_cast<double>(decomposition.domain().cells()) * static_cast<double>(job.steps),
          .program_of = [=](int rank) { return RankProgram(job, tuning, decomposition, rank, threads).whole(); },
          .uniform = true};
}

}  // namespace halocline::stencil
