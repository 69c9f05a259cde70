#include <algorithm>

#include <halocline/base/statistics.hpp>
#include <halocline/comm/codec.hpp>
#include <halocline/solvers/chunks/run.hpp>
#include <halocline/solvers/chunks/schedule.hpp>

#include "detail/pieces.hpp"

namespace halocline::chunks {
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

std::unique_ptr<Pieces> first_pieces(const AnySpace& space, const Communicator& world, const Problem& problem) {
  std::unique_ptr<Pieces> pieces = problem.is_heat() ? make_slabs(problem, space) : make_signals(problem);
  world.agree([&] {
    for (auto [id, end] = first_chunks(problem.chunks, world); id < end; ++id) pieces->add(id, true);
  });
  return pieces;
}

}  // namespace

Run::Run(const AnySpace& space, const Communicator& world, const Problem& problem, const Machine* machine)
    : world_(world),
      problem_(problem),
      machine_(machine),
      pieces_(first_pieces(space, world, problem)),
      balancer_(world, chunks_of(problem, *pieces_),
                {problem.policy, problem.transport, machine != nullptr ? std::optional(*machine) : std::nullopt,
                 problem.tests_gains}) {}

Run::~Run() = default;

void Run::iterate() {
  const NominalLoads nominal(problem_, machine_);
  for (Index period = 0; period <= problem_.rounds; ++period) {
    const Stopwatch watch;
    for (Index iteration = problem_.first_iteration(period); iteration < problem_.first_iteration(period + 1);
         ++iteration) {
      for (int exchange = 0; exchange < problem_.exchanges; ++exchange) {
        balancer_.exchange();
        balancer_.for_each([&](Index id) { pieces_->advance(id, iteration); });
      }
    }
    Entry entry{.seconds = watch.seconds(), .cut = balancer_.cut_links()};
    RankLoad load = balancer_.load();
    if (problem_.nominal_loads) nominal.apply(period, load);
    add_background(problem_, world_.rank(), world_.size(), period, load);
    entry.load_seconds = load.seconds();
    Codec<std::vector<Index>>::write(balancer_.chunks(), log_);
    if (period < problem_.rounds) entry.moved = balancer_.rebalance(load);
    entry.seconds_with_round = watch.seconds();
    Codec<Entry>::write(entry, log_);
  }
}

std::uint64_t Run::checksum() const {
  std::uint64_t sum = 0;
  for (const Index id : balancer_.chunks()) sum += pieces_->checksum(id);
  return world_.all_reduce(sum, Reduction::sum);
}

std::vector<Period> Run::periods() const {
  std::vector<Period> periods;
  for (Index period = 0; period <= problem_.rounds; ++period)
    periods.push_back({problem_.iterations_in(period), 0, std::vector<int>(problem_.chunks)});
  for (int rank = 0; std::string_view log : world_.all_gather(log_)) {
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

}  // namespace halocline::chunks
