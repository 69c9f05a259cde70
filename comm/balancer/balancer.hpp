#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <halocline/comm/exchange.hpp>
#include <halocline/mpi_models/balancing.hpp>

namespace halocline {

/// What a chunk gives another, and takes from it, in each exchange. The other lists the same link, turned round.
struct ChunkLink {
  Index peer = 0;
  std::size_t send_bytes = 0;
  std::size_t receive_bytes = 0;
};

/// The user's chunks, which are known by their ids from 0 up to `count`. They start in even runs, in order.
struct Chunks {
  Index count = 0;

  // To move one:
  std::function<std::size_t(Index id)> bytes;
  std::function<void(Index id, std::span<std::byte> to)> pack;            ///< It then leaves the rank, so free it.
  std::function<void(Index id, std::span<const std::byte> from)> unpack;  ///< The bytes are aligned for any type.

  // For `exchange`, if they talk to each other:
  std::function<std::vector<ChunkLink>(Index id)> links{};  ///< Of a chunk on this rank; always the same.
  std::function<void(Index id, Index peer, std::span<std::byte> to)> pack_halo{};
  std::function<void(Index id, Index peer, std::span<const std::byte> from)> unpack_halo{};
  /// Optional, in place of those two where both chunks are on this rank.
  std::function<void(Index from, Index to)> copy_halo{};
};

struct BalancerOptions {
  BalancePolicy policy = BalancePolicy::ordered;
  Transport transport = Transport::automatic;
  std::optional<Machine> machine{};  ///< For Transport::automatic, and for the costs of moves.
  /// With a machine, chunks move only if they gain more by the next round than the move costs.
  bool tests_gains = true;
};

struct ChunkRange {
  Index first = 0;
  Index end = 0;
};

/// Those that start on this rank.
inline ChunkRange first_chunks(Index count, const Communicator& communicator) {
  return {even_cut(count, communicator.size(), communicator.rank()),
          even_cut(count, communicator.size(), communicator.rank() + 1)};
}

/// Moves chunks of work away from slow ranks, and carries their halos wherever they are. After its construction a rank
/// talks only to the ranks before and after it, and to those that have its chunks' peers.
class Balancer {
 public:
  /// Collective, as is destruction. Throws InputError on every rank if the links do not pair up.
  Balancer(const Communicator& communicator, Chunks chunks, BalancerOptions options = {});
  Balancer(Balancer&&) noexcept;
  Balancer& operator=(Balancer&&) noexcept;
  ~Balancer();

  /// Those on this rank, by rising id.
  [[nodiscard]] std::vector<Index> chunks() const;
  /// Calls work(id) for each, and counts the time as its load. Call it from the thread that made the Balancer.
  void for_each(const std::function<void(Index id)>& work);
  /// Runs every link once. All ranks call it equally often.
  void exchange();

  /// What `for_each` has measured since the last round.
  [[nodiscard]] RankLoad load() const;
  /// One round, which all ranks take. Returns the chunks that this rank gave away, and their bytes.
  Transfers rebalance() { return rebalance(load()); }
  /// The same by a `load()` whose seconds and speed the caller has changed.
  Transfers rebalance(const RankLoad& load);

  /// The links from this rank's chunks to higher ones on other ranks.
  [[nodiscard]] PerMechanism<Index> cut_links() const;
  [[nodiscard]] std::vector<Connection> connections() const;
  /// What this rank has sent so far, in exchanges and in rounds.
  [[nodiscard]] Traffic traffic() const;

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace halocline
