#pragma once

#include <map>

#include "peer.hpp"
#include "window_heap.hpp"

namespace halocline::detail {

using Peers = std::map<int, Peer>;

/// Of the messages in an exchange's own communicator.
enum Tag : int { set_up_tag = 1, payload_tag, farewell_tag };

/// An exchange's peers, and the set-up that gives each a route.
class Routes {
 public:
  static inline bool mpi_has_ended = false;

  /// Collective.
  Routes(const Communicator& communicator, std::vector<Channel> channels, ExchangeOptions options);
  Routes(const Routes&) = delete;
  Routes& operator=(const Routes&) = delete;
  ~Routes();

  /// Talks only to the peers whose bytes have changed.
  void update(std::vector<Channel> channels) { connect(group(std::move(channels))); }

  /// For a rank that has failed: answers the peers that wait for it to `update` any of its routes.
  static void turn_away_waiting_peers();

  /// For a long wait. Throws Error if a peer has gone before the present exchange. Lets MPI progress.
  void check_peers();

  [[nodiscard]] const mpi::Comm& comm() const { return comm_; }
  [[nodiscard]] Peers& peers() { return peers_; }
  [[nodiscard]] const Peers& peers() const { return peers_; }

 private:
  /// At the end. Tells each peer, without waiting, how many exchanges there have been.
  void say_farewell() const;
  [[nodiscard]] Peers group(std::vector<Channel> channels) const;
  [[nodiscard]] int node_rank(int rank) const { return communicator_.state().node_ranks[rank]; }
  [[nodiscard]] bool can_share_with(int rank) const;
  /// Whether this rank would like the window for `peer`, and why.
  [[nodiscard]] std::pair<bool, std::string> wish_for(const Peer& peer) const;
  void check_pairing(const Peers& peers) const;
  void connect(Peers wanted);
  [[nodiscard]] std::string compare_sizes(std::vector<Peer*>& changed) const;
  void open_mailboxes(const std::vector<Peer*>& changed);
  void open_buffers(Peer& peer) const;

  Communicator communicator_;
  mpi::Comm comm_;
  ExchangeOptions options_;
  std::unique_ptr<WindowHeap> heap_;
  Peers peers_;
};

}  // namespace halocline::detail
