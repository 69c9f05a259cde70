#include <bit>
#include <map>
#include <random>

#include <halocline/mpi_models/balancing_messages.hpp>
#include <halocline/mpi_models/transport_choice.hpp>
#include <halocline/solvers/chunks/schedule.hpp>
#include <halocline/solvers/heat/problem.hpp>

namespace halocline::chunks {
namespace {

namespace messages = balancing;

std::string compute_kind(const Problem& problem, Index steps) {
  if (!problem.is_heat()) return std::string(copy_kind);
  return heat::Problem{{problem.extents}}.job().compute_kind(
      static_cast<int>(std::bit_floor(static_cast<unsigned>(steps))));
}

/// Of a chunk after one exchange, in its kind's units. An average moves as many bytes as two copies.
double work_of(const Problem& problem, Index chunk, Index steps) {
  return problem.is_heat() ? static_cast<double>(problem.slab(chunk).cells()) * static_cast<double>(steps)
                           : 2 * signal_bytes;
}

double total_work(const Problem& problem) {
  if (problem.is_heat()) return static_cast<double>(problem.domain().cells()) * static_cast<double>(problem.steps);
  return work_of(problem, 0, 1) * static_cast<double>(problem.chunks * problem.exchanges) *
         static_cast<double>(problem.iterations);
}

/// Where the chunks are in each period.
class Course {
 public:
  Course(Problem problem, const Machine& machine, Placement placement, const PredictionOptions& options)
      : problem_(std::move(problem)),
        placement_(std::move(placement)),
        counts_work_(problem_.is_heat() || options.work_seconds) {
    const auto ranks = static_cast<int>(placement_.size());
    const NominalLoads nominal(problem_, &machine, options);
    std::vector<RankLoad> loads(ranks);
    for (int rank = 0; rank < ranks; ++rank) {
      for (Index id = even_cut(problem_.chunks, ranks, rank); id < even_cut(problem_.chunks, ranks, rank + 1); ++id)
        loads[rank].chunks.push_back({id, 0, problem_.chunk_bytes(id)});
    }
    for (Index number = 0; number <= problem_.rounds; ++number) {
      Period& period =
          periods.emplace_back(Period{problem_.iterations_in(number), 0, std::vector<int>(problem_.chunks)});
      std::vector<std::vector<Index>>& held = held_.emplace_back(ranks);
      for (int rank = 0; rank < ranks; ++rank) {
        nominal.apply(number, loads[rank]);
        add_background(problem_, rank, ranks, number, loads[rank]);
        period.rank_seconds.push_back(loads[rank].seconds());
        for (const ChunkLoad& chunk : loads[rank].chunks)
          period.rank_of_chunk[held[rank].emplace_back(chunk.id)] = rank;
      }
      if (number == problem_.rounds) break;
      for (const ChunkMove& move :
           play_round(problem_.policy, loads, number, placement_, problem_.tests_gains ? &machine : nullptr))
        period.moved += {1, static_cast<std::uint64_t>(problem_.chunk_bytes(move.id))};
    }
  }

  [[nodiscard]] double memory_bytes(int rank, Index period) const {
    double bytes = 0;
    for (const Index chunk : held_[period][rank]) bytes += problem_.memory_bytes(chunk);
    return bytes;
  }

  void append_iterations(int rank, Index period, Program& program) const {
    const Index last = problem_.first_iteration(period + 1) - 1;
    const Index count = periods[period].iterations;
    const Index short_ones = count > 0 && problem_.is_heat() && problem_.pass(0, last).steps < problem_.depth ? 1 : 0;
    if (count > short_ones)
      program.emplace_back(op::Repeat{(count - short_ones) * problem_.exchanges, exchange(rank, period, 0)});
    if (short_ones > 0) program.emplace_back(op::Repeat{1, exchange(rank, period, last)});
  }

  /// What a Balancer sends after the period.
  void append_round(int rank, Index period, Program& program) const {
    std::map<int, Index> neighbours;
    for (const int peer : {rank - 1, rank + 1}) {
      if (peer >= 0 && peer < std::ssize(placement_)) neighbours[peer] = 1;
    }
    const auto swap_with = [&](const std::map<int, Index>& counts, Index bytes) {
      for (const auto& [peer, count] : counts) {
        if (peer == rank) continue;
        program.emplace_back(op::Receive{peer});
        program.emplace_back(op::Send{peer, count * bytes});
      }
      program.emplace_back(op::Wait{});
    };
    swap_with(neighbours, sizeof(messages::Summary));
    swap_with(links_by_rank(rank, period), sizeof(messages::Home));
    swap_with(neighbours, sizeof(messages::Announcement));
    Index copied = 0;
    for (const auto& neighbour : neighbours) {
      const Index out = travelling_bytes(rank, neighbour.first, period);
      const Index in = travelling_bytes(neighbour.first, rank, period);
      if (in > 0) program.emplace_back(op::Receive{neighbour.first});
      if (out > 0) program.emplace_back(op::Send{neighbour.first, out});
      copied += in + out;
    }
    program.emplace_back(op::Wait{});
    append_copy(copied, rank, period, program);
  }

  [[nodiscard]] PerMechanism<Index> cut(Index period, const Machine& machine) const {
    PerMechanism<Index> edges;
    for (int rank = 0; rank < std::ssize(placement_); ++rank) {
      for (const auto& [peer, links] : links_by_rank(rank, period)) {
        if (peer <= rank) continue;
        Transport transport = problem_.transport;
        if (transport == Transport::automatic)
          transport =
              choose_transport(machine, placement_[rank], placement_[peer], links * problem_.halo_bytes()).transport;
        edges[mechanism_between(placement_[rank], placement_[peer], transport)] += links;
      }
    }
    return edges;
  }

  std::vector<Period> periods;

 private:
  [[nodiscard]] std::map<int, Index> links_by_rank(int rank, Index period) const {
    std::map<int, Index> links;
    for (const Index chunk : held_[period][rank]) {
      for (const Index peer : problem_.peers(chunk)) ++links[periods[period].rank_of_chunk[peer]];
    }
    return links;
  }

  [[nodiscard]] Index travelling_bytes(int from, int to, Index period) const {
    std::uint64_t bytes = 0;
    for (const Index chunk : held_[period][from]) {
      if (periods[period + 1].rank_of_chunk[chunk] == to)
        bytes += messages::travelling_bytes(problem_.peers(chunk).size(), problem_.chunk_bytes(chunk));
    }
    return static_cast<Index>(bytes);
  }

  void append_copy(Index bytes, int rank, Index period, Program& program) const {
    if (bytes > 0)
      program.emplace_back(
          op::Compute{std::string(copy_kind), static_cast<double>(bytes), memory_bytes(rank, period), 0, 0});
  }

  /// And the work that follows it.
  [[nodiscard]] Program exchange(int rank, Index period, Index iteration) const {
    Program program;
    Index own_bytes = 0;
    for (const auto& [peer, links] : links_by_rank(rank, period)) {
      const Index bytes = links * problem_.halo_bytes();
      if (peer == rank) {
        own_bytes = bytes;
        continue;
      }
      program.emplace_back(op::Receive{peer});
      program.emplace_back(op::Send{
          .peer = peer, .bytes = bytes, .transport = problem_.transport, .reply_bytes = bytes, .polled = false});
    }
    append_copy(own_bytes, rank, period, program);
    program.emplace_back(op::Wait{});

    const int threads = placement_[rank].threads;
    const Index steps = problem_.is_heat() ? problem_.pass(0, iteration).steps : 1;
    op::Compute compute{compute_kind(problem_, steps), 0, memory_bytes(rank, period), 0, 0};
    for (const Index chunk : held_[period][rank]) {
      const double work = work_of(problem_, chunk, steps);
      compute.units += problem_.is_heat()
                           ? busiest_thread_updates(problem_.dimensions(), problem_.pass(chunk, iteration), threads)
                           : work;
      compute.work += counts_work_ ? work : 0;
      compute.dispatches += problem_.is_heat() ? 1 : 0;
    }
    if (!problem_.is_heat()) compute.thread_imbalance = threads;
    if (compute.units > 0) program.emplace_back(compute);
    return program;
  }

  Problem problem_;
  Placement placement_;
  bool counts_work_;                                   // the paper's patterns can be predicted from the links alone
  std::vector<std::vector<std::vector<Index>>> held_;  // by period and rank
};

}  // namespace

NominalLoads::NominalLoads(const Problem& problem, const Machine* machine, const PredictionOptions& options)
    : problem_(problem), seconds_per_work_(problem.is_heat() ? 1e-9 : 1e-10) {
  const auto samples = machine != nullptr ? machine->compute_samples(compute_kind(problem, problem.depth))
                                          : std::span<const ComputeSample>();
  if (!samples.empty()) seconds_per_work_ = seconds_per_unit(samples, 1, problem.memory_bytes(0));
  if (options.work_seconds && total_work(problem) > 0) seconds_per_work_ = *options.work_seconds / total_work(problem);
}

void NominalLoads::apply(Index period, RankLoad& load) const {
  const auto exchanges = static_cast<double>(problem_.iterations_in(period) * problem_.exchanges);
  for (ChunkLoad& chunk : load.chunks)
    chunk.seconds = exchanges * seconds_per_work_ * work_of(problem_, chunk.id, problem_.depth);
  load.speed = 1;
  load.noise = 0;
}

Background random_walk(Index seed, Index periods) {
  constexpr int loaded_ranks = 16;
  std::mt19937_64 engine(seed);
  const auto uniform = [&] { return static_cast<double>(engine() >> 11) * 0x1p-53; };
  std::vector<double> loads(loaded_ranks);
  for (double& load : loads) load = 2 * uniform();
  Background walk;
  while (std::ssize(walk.rows) < periods) {
    walk.rows.push_back(loads);
    for (double& load : loads) load = std::abs(load + 0.2 * (2 * uniform() - 1));
  }
  return walk;
}

void add_background(const Problem& problem, int rank, int ranks, Index period, RankLoad& load) {
  if (load.chunks.empty()) return;
  double work = 0;
  for (const ChunkLoad& chunk : load.chunks) work += chunk.seconds;
  const double even_share =
      work / static_cast<double>(load.chunks.size()) * static_cast<double>(problem.chunks) / ranks;
  load.background_seconds = problem.background.on(rank, period) * even_share;
}

Forecast forecast(const Problem& problem, const Machine& machine, const Placement& placement,
                  const PredictionOptions& options) {
  const auto course = std::make_shared<const Course>(problem, machine, placement, options);
  const Index rounds = problem.rounds;
  const bool balances = problem.policy != BalancePolicy::none;
  Forecast plan;
  plan.schedule = {static_cast<int>(placement.size()),
                   total_work(problem),
                   [=](int rank) {
                     Program program;
                     for (Index period = 0; period <= rounds; ++period) {
                       course->append_iterations(rank, period, program);
                       if (balances && period < rounds) course->append_round(rank, period, program);
                     }
                     return program;
                   },
                   {"every core has its full speed, and a chunk's load is in proportion to its size"}};
  if (balances && !problem.background.rows.empty())
    plan.schedule.assumptions.emplace_back("the background is fictitious: it moves chunks, but takes no time");
  if (balances && problem.tests_gains && !options.work_seconds &&
      machine.compute_samples(compute_kind(problem, problem.depth)).empty()) {
    plan.schedule.assumptions.emplace_back(
        "chunks are so light that few moves pay, since the machine file has no cost for them; see --work-seconds and "
        "--no-gain-test");
  }
  plan.memory_bytes = [=](int rank) {
    double most = 0;
    for (Index period = 0; period <= rounds; ++period) most = std::max(most, course->memory_bytes(rank, period));
    return most;
  };
  plan.periods = [=, alone = plan.schedule]() mutable {
    std::vector<Period> periods = course->periods;
    for (Index period = 0; period <= rounds; ++period) {
      alone.program_of = [&](int rank) {
        Program program;
        course->append_iterations(rank, period, program);
        return program;
      };
      const auto iterations = static_cast<double>(std::max<Index>(periods[period].iterations, 1));
      periods[period].iteration_seconds = simulate(alone, placement, machine, options).seconds / iterations;
      periods[period].cut = course->cut(period, machine);
    }
    return periods;
  };
  return plan;
}

}  // namespace halocline::chunks
