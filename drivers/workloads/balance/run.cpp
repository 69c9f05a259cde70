#include "run.hpp"

#include <algorithm>

#include <halocline/comm/balancer.hpp>
#include <halocline/comm/codec.hpp>

#include "pieces.hpp"
#include "report.hpp"
#include "schedule.hpp"
#include "workloads/job_clock.hpp"
#include "workloads/memory.hpp"

namespace halocline::drivers::balance {
namespace {

Chunks chunks_of(const Problem& problem, Pieces& pieces) {
  const auto copy = [](std::span<const std::byte> from, std::span<std::byte> to) {
    std::ranges::copy(from, to.begin());
  };
  return {
      .count = problem.chunks,
      .bytes = [&](Index id) { return pieces.state(id).size(); },
      .pack =
          [&pieces, copy](Index id, std::span<std::byte> to) {
            copy(pieces.state(id), to);
            pieces.remove(id);
          },
      .unpack =
          [&pieces, copy](Index id, std::span<const std::byte> from) {
            pieces.add(id, false);
            copy(from, pieces.state(id));
          },
      .links =
          [&](Index id) {
            const auto bytes = static_cast<std::size_t>(problem.halo_bytes());
            std::vector<ChunkLink> links;
            for (const Index peer : problem.peers(id)) links.push_back({peer, bytes, bytes});
            return links;
          },
      .pack_halo = [&pieces, copy](Index id, Index peer, std::span<std::byte> to) { copy(pieces.edge(id, peer), to); },
      .unpack_halo = [&pieces, copy](Index id, Index peer,
                                     std::span<const std::byte> from) { copy(from, pieces.ghosts(id, peer)); },
      .copy_halo = [&pieces, copy](Index from, Index to) { copy(pieces.edge(from, to), pieces.ghosts(to, from)); }};
}

/// One rank's part in a period.
struct Entry {
  double seconds = 0;
  double seconds_with_round = 0;
  double load_seconds = 0;
  PerMechanism<Index> cut{};
  Transfers moved{};
};

/// Collective, and only after the run: the balancing itself gathers nothing.
std::vector<Period> gather_periods(const Communicator& world, const Problem& problem, const std::string& own_log) {
  std::vector<Period> periods;
  for (Index period = 0; period <= problem.rounds; ++period)
    periods.push_back({problem.iterations_in(period), 0, std::vector<int>(problem.chunks)});
  for (int rank = 0; std::string_view log : world.all_gather(own_log)) {
    for (Period& period : periods) {
      for (const Index id : Codec<std::vector<Index>>::read(log)) period.rank_of_chunk[id] = rank;
      const Entry entry = Codec<Entry>::read(log);
      const auto iterations = static_cast<double>(std::max<Index>(period.iterations, 1));
      if (entry.seconds / iterations >= period.iteration_seconds) {  // the others' rounds include their wait for it
        period.iteration_seconds = entry.seconds / iterations;
        period.round_seconds = entry.seconds_with_round - entry.seconds;
      }
      period.rank_seconds.push_back(entry.load_seconds);
      for (const Mechanism mechanism : all_mechanisms) period.cut[mechanism] += entry.cut[mechanism];
      period.moved += entry.moved;
    }
    ++rank;
  }
  return periods;
}

}  // namespace

Outcome run_problem(const Context& context, const Problem& problem, const Machine* machine) {
  const Communicator& world = *context.world;
  check_memory(world, "with the chunks where they start", [&](int) {
    return static_cast<double>(divide_up(problem.chunks, world.size())) * problem.memory_bytes(0);
  });
  const std::unique_ptr<Pieces> pieces =
      problem.is_heat() ? make_slabs(problem, context.backend) : make_signals(problem);
  world.agree([&] {
    for (auto [id, end] = first_chunks(problem.chunks, world); id < end; ++id) pieces->add(id, true);
  });
  Balancer balancer(world, chunks_of(problem, *pieces),
                    {problem.policy, problem.transport, machine != nullptr ? std::optional(*machine) : std::nullopt,
                     problem.tests_gains});
  if (context.shows_plans) context.show_plan(halocline::describe(balancer.connections()));
  const NominalLoads nominal(problem, machine);

  std::string log;
  JobClock clock(context);
  for (Index period = 0; period <= problem.rounds; ++period) {
    const Stopwatch watch;
    for (Index iteration = problem.first_iteration(period); iteration < problem.first_iteration(period + 1);
         ++iteration) {
      for (int exchange = 0; exchange < problem.exchanges; ++exchange) {
        balancer.exchange();
        balancer.for_each([&](Index id) { pieces->advance(id, iteration); });
      }
    }
    Entry entry{.seconds = watch.seconds(), .cut = balancer.cut_links()};
    RankLoad load = balancer.load();
    if (problem.nominal_loads) nominal.apply(period, load);
    add_background(problem, world.rank(), world.size(), period, load);
    entry.load_seconds = load.seconds();
    Codec<std::vector<Index>>::write(balancer.chunks(), log);
    if (period < problem.rounds) entry.moved = balancer.rebalance(load);
    entry.seconds_with_round = watch.seconds();
    Codec<Entry>::write(entry, log);
  }
  Outcome outcome{.seconds = clock.stop(), .traffic = balancer.traffic()};

  for (const Index id : balancer.chunks()) outcome.checksum += pieces->checksum(id);
  outcome.checksum = world.all_reduce(outcome.checksum, Reduction::sum);
  Report report = describe(gather_periods(world, problem, log));
  outcome.result = std::move(report.json);
  outcome.result_text = report.text;
  return outcome;
}

}  // namespace halocline::drivers::balance
