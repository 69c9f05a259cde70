#pragma once

#include <map>

#include <halocline/comm/balancer.hpp>
#include <halocline/mpi_models/balancing_messages.hpp>

namespace halocline::detail {

/// The chunks on one rank, and where their peers are. No rank knows more.
class ChunkTable {
 public:
  using Home = balancing::Home;

  struct Entry {
    std::vector<ChunkLink> links;
    std::vector<Home> homes;  ///< By link.
    double seconds = 0;       ///< Since the last round.
    double earlier_pace = 0;  ///< Seconds a call before that, if it was on this rank.
  };
  /// One end of a link.
  struct End {
    Index id = 0;
    std::size_t link = 0;
  };

  /// With the chunks where they start. Collective; throws InputError.
  ChunkTable(const Communicator& communicator, Chunks chunks);

  /// By the other end's rank. Both ranks list the links between them in the same order.
  [[nodiscard]] std::map<int, std::vector<End>> ends_by_rank() const;
  /// They refer to this table.
  [[nodiscard]] std::vector<Channel> channels() const;
  /// Those links on this rank that have no channel.
  void copy_halos() const;

  /// Packs the chunks, and forgets them.
  std::vector<std::byte> take_out(std::span<const Index> ids);
  void put_in(std::span<const std::byte> packed);

  Chunks user;
  std::map<Index, Entry> entries;

 private:
  Entry& add(Index id);
  [[nodiscard]] std::uint64_t check(Index id) const;

  int rank_;
};

}  // namespace halocline::detail
