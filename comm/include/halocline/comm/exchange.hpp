#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/mechanism.hpp>

namespace halocline {

/// What a rank gives one peer, and takes from it, in each exchange.
///
/// The peer may be any rank, the rank itself, or that of other channels too. All channels to one peer travel as one
/// transfer, end to end in their order, so what one rank packs in total must be what the other unpacks. The first
/// channel's bytes are aligned for any type.
struct Channel {
  int peer = 0;
  std::size_t send_bytes = 0;
  std::size_t receive_bytes = 0;
  std::function<void(std::span<std::byte>)> pack;
  std::function<void(std::span<const std::byte>)> unpack;
};

struct ExchangeOptions {
  /// For peers on this node. If the node cannot provide a window, messages serve, with one warning.
  Transport transport = Transport::window;
  /// Room in the window for later channels: how much the sum over peers, of the larger of the bytes sent and received,
  /// may grow.
  std::size_t spare_bytes = 0;
  /// Zeroes a new buffer, on the threads that will pack it. By default the calling thread does.
  std::function<void(std::span<std::byte>)> first_touch;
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
  /// A peer for which the window has no room gets messages.
  void set_channels(std::vector<Channel> channels);

  /// Packs and sends. Channels to the rank itself are complete on return.
  void start();
  /// Lets messages move. Most MPI libraries move a large one only while they are being called.
  /// Returns whether all have arrived or left; it says nothing of the window.
  bool progress();
  /// Waits for the peers' data and unpacks it.
  void finish();

  /// What carries the channels to `peer`, which is another rank that has some.
  [[nodiscard]] Mechanism mechanism_to(int peer) const;
  /// What this rank has sent to others so far.
  [[nodiscard]] const Traffic& traffic() const;

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace halocline
