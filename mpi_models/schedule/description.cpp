#include <cmath>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/block_placement.hpp>
#include <halocline/mpi_models/description.hpp>

namespace halocline::app {
namespace {

/// By which streamed bytes count as work beside seconds, where only proportions matter.
constexpr double nominal_seconds_per_byte = 1e-10;
/// More scattered peers take turns.
constexpr double most_peers_at_once = 16;

HaloShape widest_halo(const Description& app) {
  HaloShape shape{.width = 0};
  for (const Phase& phase : app.phases) {
    for (int axis = 0; axis < max_dimensions; ++axis)
      shape.width[axis] = axis < std::ssize(app.extents) ? std::max(shape.width[axis], phase.halo.width[axis]) : 0;
  }
  return shape;
}

Cut cut_of(const Decomposition& grid) { return {grid.blocks(), grid.domain().extents(), grid.ranks()}; }

/// The same ranks, with half the cells along each axis.
Decomposition coarsened(const Decomposition& fine) {
  std::vector<Index> extents;
  PerAxis<bool> periodic;
  PerAxis<Index> blocks;
  for (int axis = 0; axis < fine.dimensions(); ++axis) {
    extents.push_back(divide_up(fine.domain().extent(axis), 2));
    periodic[axis] = fine.periodic(axis);
    blocks[axis] = fine.blocks()[axis];
  }
  std::vector<int> owners(fine.ranks());
  for (int block = 0; block < fine.ranks(); ++block) owners[block] = fine.rank_at(unravel(block, fine.blocks()));
  return Decomposition(extents, fine.ranks(), periodic, blocks).with_owners(std::move(owners));
}

/// A phase on one of its grids, with its formulas worked out.
class Stage {
 public:
  Stage(const Phase& stated, const Decomposition& blocks, Index steps) : phase(stated), grid(blocks) {
    const int ranks = grid.ranks();
    Cut cut = cut_of(grid);
    if (phase.along != 0) cut.members = blocks_along(phase.along, grid.blocks());
    if (phase.members) cut.members = std::clamp<Index>(std::llround((*phase.members)(cut)), 1, ranks);
    members_ = static_cast<int>(cut.members);
    if (phase.along != 0 && members_ < ranks) find_groups();
    seconds = phase.seconds(cut);
    slowest = 1 + phase.imbalance(cut);
    for (const auto& [axes, bytes] : phase.neighbours) {
      for (const Point& step : steps_across(axes)) neighbours.emplace_back(step, std::llround(bytes(cut)));
    }
    for (const auto& [kind, bytes, of_messages] : phase.collectives)
      collectives.push_back({.kind = kind, .group = {}, .bytes = std::llround(bytes(cut)), .of_messages = of_messages});

    const Index occasions = phase.once ? 1 : steps / phase.every;
    const double all = static_cast<double>(occasions) * phase.repeat(cut) * (phase.scattered ? scatter(cut) : 1);
    if (all > 2e18) reject("a phase would happen {:.3g} times, past the limit of 2e18", all);
    times = std::llround(all);
  }

  [[nodiscard]] op::Group group_of(int rank) const {
    if (!groups_.empty()) return {.count = members_, .listed = groups_[group_number(rank)]};
    const int first = rank / members_ * members_;
    return {.first = first, .count = std::min(members_, grid.ranks() - first)};
  }

  [[nodiscard]] double work() const {
    const double per_cell = phase.seconds_per_cell + phase.streamed_bytes_per_cell * nominal_seconds_per_byte;
    return static_cast<double>(times) *
           (per_cell * static_cast<double>(grid.domain().cells()) + seconds * grid.ranks());
  }

  Phase phase;
  Decomposition grid;
  Index times = 0;
  double seconds = 0;
  double slowest = 1;                               // rank's computation, over the mean
  std::vector<std::pair<Point, Index>> neighbours;  // a step, and the bytes that go there
  std::vector<int> offsets;                         // of the scattered peers
  Index scattered_bytes = 0;
  std::vector<op::Collective> collectives;

 private:
  /// Returns how many rounds of `offsets` it takes to reach all peers.
  double scatter(const Cut& cut) {
    const int ranks = grid.ranks();
    const double peers = phase.scattered->peers(cut);
    if (ranks == 1 || peers == 0) return 1;
    const double count = std::clamp(std::round(peers), 1.0, std::min(most_peers_at_once, ranks - 1.0));
    // Distances go up to half the ranks: evenly if peers are drawn at random, and else most are short and a few long.
    const double mean = phase.scattered->distance(cut);
    const double power = std::max(ranks / 2.0 / std::max(mean, 1.0), 1.0);
    for (int peer = 0; peer < count; ++peer) {
      const double distance = mean * count * (std::pow((peer + 1) / count, power) - std::pow(peer / count, power));
      const auto offset = static_cast<int>(std::clamp(std::round(distance), 1.0, ranks - 1.0));
      offsets.push_back(peer % 2 == 0 ? offset : ranks - offset);
    }
    scattered_bytes = std::llround(phase.scattered->bytes(cut));
    seconds *= count / peers;
    return peers / count;
  }

  [[nodiscard]] Index group_number(int rank) const {
    Point position = grid.position_of(rank);
    Point counts = grid.blocks();
    for (int axis = 0; axis < max_dimensions; ++axis) {
      if (has_axis(phase.along, axis)) std::tie(position[axis], counts[axis]) = std::pair(0, 1);
    }
    return ravel(position, counts);
  }

  void find_groups() {
    std::vector<std::vector<int>> lists(grid.ranks() / members_);
    for (int rank = 0; rank < grid.ranks(); ++rank) lists[group_number(rank)].push_back(rank);
    for (std::vector<int>& list : lists) groups_.push_back(std::make_shared<const std::vector<int>>(std::move(list)));
  }

  int members_ = 1;
  std::vector<std::shared_ptr<const std::vector<int>>> groups_;
};

/// One rank's part in one time of a stage.
class RankProgram {
 public:
  RankProgram(const Description& app, const Stage& stage, int rank, int threads, Program& program)
      : app_(app),
        stage_(stage),
        phase_(stage.phase),
        rank_(rank),
        threads_(app.threaded ? threads : 1),
        idle_factor_(static_cast<double>(threads) / threads_),
        bytes_(memory_bytes(app, stage.grid, rank)),
        cells_(stage.grid.block_of(rank).cells()),
        program_(program) {}

  void append() {
    const std::size_t first = program_.size();
    const Index early = phase_.overlaps ? interior_of(stage_.grid, rank_, phase_.halo).cells() : 0;
    const auto phases =
        app_.extents.empty() ? std::vector<HaloPhase>() : halo_phases(stage_.grid, rank_, phase_.halo, phase_.order);
    for (const HaloPhase& transfers : phases) {
      append_halo_start(transfers, rank_, phase_.fields * phase_.field_bytes, app_.transport, bytes_, program_);
      if (phase_.order == HaloOrder::shifts) wait();
    }
    append_stated_messages();
    for (Operation& operation : std::span(program_).subspan(first)) {
      if (auto* const send = std::get_if<op::Send>(&operation)) send->polled = phase_.polls || !phase_.overlaps;
    }
    if (phase_.overlaps) append_pass(early, stage_.seconds);
    wait();
    append_pass(cells_ - early, phase_.overlaps ? 0 : stage_.seconds);
    for (op::Collective collective : stage_.collectives) {
      collective.group = stage_.group_of(rank_);
      program_.emplace_back(std::move(collective));
    }
  }

 private:
  void wait() {
    if (program_.empty() || !std::holds_alternative<op::Wait>(program_.back())) program_.emplace_back(op::Wait{});
  }

  /// Each is a shift: to one side, and from the other.
  void append_stated_messages() {
    const auto shift = [&](int to, int from, Index bytes) {
      if (from >= 0) program_.emplace_back(op::Receive{from});
      if (to >= 0) program_.emplace_back(op::Send{.peer = to, .bytes = bytes, .transport = app_.transport});
      if (phase_.order == HaloOrder::shifts) wait();
    };
    for (const auto& [step, bytes] : stage_.neighbours) {
      shift(neighbour_at(stage_.grid, rank_, step), neighbour_at(stage_.grid, rank_, {-step[0], -step[1], -step[2]}),
            bytes);
    }
    const int ranks = stage_.grid.ranks();
    for (const int offset : stage_.offsets)
      shift((rank_ + offset) % ranks, (rank_ + ranks - offset) % ranks, stage_.scattered_bytes);
  }

  /// Every rank takes as long as the slowest, which all would wait for.
  void append_pass(Index cells, double seconds) const {
    const double busiest_share =
        stage_.slowest * (phase_.serial_fraction + (1 - phase_.serial_fraction) / threads_);  // Amdahl
    double dispatches = threads_ > 1 ? 1 : 0;
    const auto add = [&](std::string_view kind, double units, double work_per_unit, double working_set_bytes) {
      if (units == 0) return;
      program_.emplace_back(op::Compute{std::string(kind), units * busiest_share, working_set_bytes,
                                        units * work_per_unit, std::exchange(dispatches, 0),
                                        busiest_share * threads_ * idle_factor_});
    };
    const auto count = static_cast<double>(cells);
    add(seconds_kind, count * phase_.seconds_per_cell + seconds, 1, bytes_);
    // A copied byte is read and written.
    add(copy_kind, count * phase_.streamed_bytes_per_cell / 2, 2 * nominal_seconds_per_byte, bytes_);

    // A thread sweeps along the first axis, and reads each layer again for each of its neighbours. That comes from the
    // cache only while so many layers fit there.
    const Box block = stage_.grid.block_of(rank_);
    const auto again = static_cast<double>(phase_.halo.below(0) + phase_.halo.above(0));
    const auto cell_bytes = static_cast<double>(phase_.stencil_fields * phase_.field_bytes);
    const double layer_cells = static_cast<double>(cells_) / static_cast<double>(std::max<Index>(block.extent(0), 1));
    add(copy_kind, count * again * cell_bytes / 2, 0, threads_ * (again + 1) * layer_cells * cell_bytes);
  }

  const Description& app_;
  const Stage& stage_;
  const Phase& phase_;
  int rank_;
  int threads_;         // that the program uses
  double idle_factor_;  // the rank's cores for each of those
  double bytes_;
  Index cells_;
  Program& program_;
};

void add_doubts(const Evidence& evidence, Schedule& schedule) {
  constexpr double least_doublings = 0.3;
  const double doublings =
      std::max(std::abs(std::log2(static_cast<double>(schedule.ranks) / evidence.ranks)), least_doublings);
  const double computation = doublings * evidence.computation_error;
  const double communication = doublings * evidence.communication_error;
  const auto going_on = [&](std::string_view what) {
    return fmt::format("{} as in the recordings of up to {} ranks; a larger one would tell", what, evidence.ranks);
  };
  schedule.doubts.push_back({going_on("the computation scales"), computation, computation, Doubt::Of::computation});
  schedule.doubts.push_back(
      {going_on("messages and collectives scale"), communication, communication, Doubt::Of::communication});
  schedule.doubts.push_back(
      {"a core is as fast as in the recordings, and has as much memory bandwidth", 0.1, 0.2, Doubt::Of::computation});
  schedule.assumptions = evidence.doubts;
  schedule.most_followed_operations = 1 << 18;  // it has many phases, and sampling adds little to these doubts
}

}  // namespace

Decomposition decompose(const Description& app, const Placement& placement) {
  const auto ranks = static_cast<int>(placement.size());
  if (app.extents.empty()) {
    const Point blocks = blocks_for(app.shape, ranks, app.first_has_most);
    return {std::span(blocks).first(app.shape.size()), ranks, app.periodic, {blocks[0], blocks[1], blocks[2]}};
  }
  PerAxis<Index> blocks = 0;
  for (int axis = 0; axis < std::ssize(app.blocks); ++axis) blocks[axis] = app.blocks[axis];
  if (!app.node_aware) return {app.extents, ranks, app.periodic, blocks};
  return place_blocks(Decomposition::alternatives(app.extents, ranks, app.periodic, blocks, {}), placement,
                      widest_halo(app));
}

Schedule make_schedule(const Description& app, const Decomposition& decomposition, int threads) {
  Schedule schedule{.ranks = decomposition.ranks(), .waiting = app.waiting(cut_of(decomposition)), .uniform = true};
  if (app.evidence) add_doubts(*app.evidence, schedule);
  if (app.threaded && threads > 1) {
    const double doublings = std::log2(threads);
    schedule.doubts.push_back(
        {"the program's threads share all its work but the serial_fraction; if it has none, say "
         "threaded = false",
         0.01 * doublings, 0.04 * doublings});
  }
  std::vector<Decomposition> grids{decomposition};
  const auto stages = std::make_shared<std::vector<Stage>>();
  for (const Phase& phase : app.phases) {
    for (int level = 0; level < phase.levels; ++level) {
      if (level == std::ssize(grids)) grids.push_back(coarsened(grids.back()));
      schedule.total_work += stages->emplace_back(phase, grids[level], app.steps).work();
    }
  }
  // Phases that happen equally often share a loop, and the loops follow each other. That keeps every count, and lets
  // the simulator skip ahead in each.
  schedule.program_of = [=](int rank) {
    std::map<Index, Program> loops;
    for (const Stage& stage : *stages) {
      if (stage.times > 0) RankProgram(app, stage, rank, threads, loops[stage.times]).append();
    }
    Program program;
    for (auto& [times, body] : loops) program.emplace_back(op::Repeat{times, std::move(body)});
    return program;
  };
  return schedule;
}

double memory_bytes(const Description& app, const Decomposition& decomposition, int rank) {
  const double beside = app.memory.is_zero() ? 0 : app.memory(cut_of(decomposition));
  if (app.bytes_per_cell == 0 || decomposition.block_of(rank).empty()) return beside;
  return beside + app.bytes_per_cell * static_cast<double>(padded_block(decomposition, rank, widest_halo(app)).cells());
}

}  // namespace halocline::app
