#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/machine.hpp>
#include <halocline/mpi_models/mechanism.hpp>

namespace halocline {

/// What a rank gives one peer, and takes from it, in each exchange.
///
/// The peer may be any rank, the rank itself, or that of other channels too. All channels to one peer travel as one
/// transfer, end to end in their order, so what one rank packs in total must be what the other unpacks. The first
/// channel's bytes are aligned for any type. Those that `unpack` is given stay as they are until the next start.
struct Channel {
  int peer = 0;
  std::size_t send_bytes = 0;
  std::size_t receive_bytes = 0;
  std::function<void(std::span<std::byte>)> pack;
  std::function<void(std::span<const std::byte>)> unpack;
  /// Optional, for a channel that goes one way and whose bytes lie consecutively in the caller's memory: where they are
  /// in this exchange, or null. A message that holds nothing else then needs no copy. Leave those bytes alone until
  /// `finish`.
  std::function<std::byte*()> in_place{};
  bool in_place_in_reverse = false;  ///< The reverse exchange, too, reads or overwrites those bytes.
};

/// How a rank reaches another, and why.
struct Connection {
  int peer = 0;
  Mechanism mechanism = Mechanism::network;
  std::size_t send_bytes = 0;
  std::size_t receive_bytes = 0;
  std::string reason;  ///< For people.
};

/// A line for each.
std::string describe(std::span<const Connection> connections);

struct ExchangeOptions {
  /// For peers on this node. If the node cannot provide a window, messages serve, with one warning.
  Transport transport = Transport::automatic;
  /// Room in the window for later channels: how much the sum over peers, of the larger of the bytes sent and received,
  /// may grow.
  std::size_t spare_bytes = 0;
  /// Zeroes a new buffer, on the threads that will pack it. By default the calling thread does.
  std::function<void(std::span<std::byte>)> first_touch;
  /// The costs by which Transport::automatic chooses, for each peer.
  std::optional<Machine> machine{};
};

/// Runs a list of channels, again and again: through a shared window to peers on the node, by messages to the others.
/// A step allocates nothing, and waits only for the rank's own peers.
class Exchange {
 public:
  /// Collective, as is destruction. Throws InputError, on all ranks, if two peers disagree about their bytes.
  Exchange(const Communicator& communicator, std::vector<Channel> channels, ExchangeOptions options = {});
  Exchange(Exchange&&) noexcept;
  Exchange& operator=(Exchange&&) noexcept;
  ~Exchange();

  /// Replaces the channels, between two exchanges. Only the peers whose totals of bytes change must make the call too.
  /// A peer for which the window has no room gets messages. A list that is wrong in itself changes nothing; inside
  /// Communicator::agree, the peers that waited for this rank then throw too, and keep their channels to it.
  void set_channels(std::vector<Channel> channels);

  /// From now on, only so many of the first bytes travel to `peer` and from it; the channels' functions get shorter
  /// spans, or no call. The peer must do likewise, but nothing is communicated. Throws Error for more than they have.
  void shorten(int peer, std::size_t send_bytes, std::size_t receive_bytes);

  /// Packs and sends. Channels to the rank itself are complete on return.
  void start();
  /// The same with every channel turned round: `pack` gives its `receive_bytes`, and `unpack` takes its `send_bytes`.
  /// All unpacking is left to `finish`, and goes peer by peer in the order of their first channels.
  void start_reverse();
  /// Lets messages move. Most MPI libraries move a large one only while they are being called.
  /// Returns whether all have arrived or left; it says nothing of the window.
  bool progress();
  /// Waits for the peers' data and unpacks it. Throws Error if a peer destroys its plan instead of sending; ask
  /// `abandon` then, before you free bytes that were sent in place.
  void finish();
  /// In place of `finish`, after a failure; destruction does it too. It gives the messages two seconds to arrive, and
  /// unpacks nothing. The plan cannot start again. Returns false if MPI may still read bytes that were sent in place.
  bool abandon();

  /// What carries the channels to `peer`, which is another rank that has some.
  [[nodiscard]] Mechanism mechanism_to(int peer) const;
  /// One for each other rank that has channels, by rising rank.
  [[nodiscard]] std::vector<Connection> connections() const;
  /// What this rank has sent to others so far.
  [[nodiscard]] const Traffic& traffic() const;

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace halocline
