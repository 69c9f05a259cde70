#include "directory.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>

#include "runtime/detail/communicator_state.hpp"

namespace halocline::detail {
namespace {

/// A rank has, or wants, an id at a local index.
struct Claim {
  Index id = 0;
  Index local = 0;
  int rank = 0;
  int wanted = 0;
};

/// One ghost and its original.
struct Match {
  Index ghost = 0;
  Index original = 0;
  int asker = 0;
  int owner = 0;
};

/// Records for, or from, each rank.
template <class Record>
using Mail = std::vector<std::vector<Record>>;

/// Collective. What all ranks had for this one.
template <class Record>
std::vector<Record> deliver(const Communicator& communicator, const Mail<Record>& outgoing) {
  constexpr int tag = 1;
  const mpi::Comm& comm = communicator.state().all;
  std::vector<std::uint64_t> counts(comm.size());
  std::ranges::transform(outgoing, counts.begin(), [](const auto& records) { return records.size(); });
  comm.all_to_all(counts);

  std::vector<Record> incoming;
  communicator.agree([&] { incoming.resize(std::reduce(counts.begin(), counts.end())); });
  std::span<Record> room = incoming;
  mpi::Requests requests;
  for (int rank = 0; rank < comm.size(); ++rank) {
    if (counts[rank] > 0) requests.receive(comm, std::as_writable_bytes(room.first(counts[rank])), rank, tag);
    if (!outgoing[rank].empty()) requests.send(comm, std::as_bytes(std::span(outgoing[rank])), rank, tag);
    room = room.subspan(counts[rank]);
  }
  requests.wait();
  return incoming;
}

/// Ids often step by a power of two, or by the number of ranks, so their bits are mixed first.
std::size_t keeper_of(Index id, int ranks) {
  auto bits = static_cast<std::uint64_t>(id);
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
  return (bits >> 32) * static_cast<std::uint64_t>(ranks) >> 32;
}

Mail<Claim> claims_of(const Communicator& communicator, std::span<const Index> owned, std::span<const Index> needed) {
  Mail<Claim> mail(communicator.size());
  Index local = 0;
  for (const int wanted : {0, 1}) {
    for (const Index id : wanted != 0 ? needed : owned) {
      mail[keeper_of(id, communicator.size())].push_back({id, local++, communicator.rank(), wanted});
    }
  }
  return mail;
}

Mail<Match> introduce(std::vector<Claim> claims, int ranks) {
  std::ranges::sort(claims, {}, [](const Claim& claim) { return std::tuple(claim.id, claim.wanted, claim.rank); });
  Mail<Match> mail(ranks);
  const Claim* owner = nullptr;
  for (const Claim& claim : claims) {
    const bool known = owner != nullptr && owner->id == claim.id;
    if (claim.wanted == 0 && known) {
      throw InputError(owner->rank == claim.rank
                           ? fmt::format("rank {} lists id {} twice among those that it owns", claim.rank, claim.id)
                           : fmt::format("ranks {} and {} both own id {}", owner->rank, claim.rank, claim.id));
    }
    if (claim.wanted == 0) {
      owner = &claim;
      continue;
    }
    if (!known) reject("rank {} needs id {}, which no rank owns", claim.rank, claim.id);
    const Match match{.ghost = claim.local, .original = owner->local, .asker = claim.rank, .owner = owner->rank};
    mail[match.asker].push_back(match);
    if (match.owner != match.asker) mail[match.owner].push_back(match);
  }
  return mail;
}

}  // namespace

std::vector<IndexNeighbour> find_neighbours(const Communicator& communicator, std::span<const Index> owned,
                                            std::span<const Index> needed) {
  std::vector<Claim> claims = deliver(communicator, claims_of(communicator, owned, needed));
  Mail<Match> introductions;
  communicator.agree([&] { introductions = introduce(std::move(claims), communicator.size()); });
  std::vector<Match> matches = deliver(communicator, introductions);

  std::ranges::sort(matches, {}, &Match::ghost);  // so that both ends list a transfer in one order
  std::map<int, IndexNeighbour> by_rank;
  for (const Match& match : matches) {
    if (match.owner == communicator.rank()) by_rank[match.asker].sends.push_back(match.original);
    if (match.asker == communicator.rank()) by_rank[match.owner].receives.push_back(match.ghost);
  }
  std::vector<IndexNeighbour> neighbours;
  neighbours.reserve(by_rank.size());
  for (auto& [rank, neighbour] : by_rank) neighbours.emplace_back(std::move(neighbour)).rank = rank;
  return neighbours;
}

}  // namespace halocline::detail
