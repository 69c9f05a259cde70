#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <halocline/comm/exchange.hpp>

#include "mailbox.hpp"

namespace halocline::detail {

enum class Direction : std::uint8_t { forward, reverse };

constexpr Direction opposite(Direction direction) {
  return direction == Direction::forward ? Direction::reverse : Direction::forward;
}

struct Load {
  std::size_t send_bytes = 0;
  std::size_t receive_bytes = 0;
};

/// What a Channel or a Load sends. It receives what it would send in the opposite direction.
constexpr std::size_t outgoing_bytes(const auto& sender, Direction direction) {
  return direction == Direction::forward ? sender.send_bytes : sender.receive_bytes;
}

/// The way to one peer, and the memory that it takes.
struct Route {
  Mechanism mechanism = Mechanism::network;
  std::string reason;
  std::uint64_t exchanges = 0;                   ///< Started on this route.
  std::optional<std::uint64_t> peers_exchanges;  ///< The peer's final count, once it has destroyed its plan.

  // Through the window:
  std::optional<std::size_t> heap_offset;
  Mailbox mailbox;

  // By messages, or to the rank itself. The reverse exchange swaps the two.
  std::unique_ptr<std::byte[]> send_buffer;     // NOLINT(modernize-avoid-c-arrays): a vector would touch it first
  std::unique_ptr<std::byte[]> receive_buffer;  // NOLINT(modernize-avoid-c-arrays)
};

/// All channels to one rank.
struct Peer {
  using Address = std::function<std::byte*()>;

  int rank = 0;
  std::size_t position = 0;  ///< Of its first channel in the caller's list.
  std::size_t send_bytes = 0;
  std::size_t receive_bytes = 0;
  Load load;  ///< The part of those that travels.
  std::vector<Channel> channels;
  // Set if one channel is the whole forward message, and has it in place:
  Address send_from;
  Address receive_into;
  bool in_place_in_reverse = true;
  bool received_in_place = false;  ///< In this exchange.
  Route route;

  void add(Channel channel) {
    if (channel.send_bytes > 0) send_from = send_bytes + channel.receive_bytes == 0 ? channel.in_place : nullptr;
    if (channel.receive_bytes > 0) receive_into = receive_bytes + channel.send_bytes == 0 ? channel.in_place : nullptr;
    send_bytes += channel.send_bytes;
    receive_bytes += channel.receive_bytes;
    load = {send_bytes, receive_bytes};
    in_place_in_reverse = in_place_in_reverse && channel.in_place_in_reverse;
    channels.push_back(std::move(channel));
  }

  [[nodiscard]] std::size_t capacity() const { return std::max(send_bytes, receive_bytes); }
  [[nodiscard]] bool silent() const { return send_bytes == 0 && receive_bytes == 0; }

  /// For what goes out in `way`, and comes in in the opposite one.
  [[nodiscard]] std::byte* buffer(Direction way) const {
    return (way == Direction::forward ? route.send_buffer : route.receive_buffer).get();
  }

  /// Where the caller has those bytes in an exchange in `direction`, if it has.
  [[nodiscard]] std::byte* in_place(Direction way, Direction direction) const {
    const Address& address = way == Direction::forward ? send_from : receive_into;
    return address && (direction == Direction::forward || in_place_in_reverse) ? address() : nullptr;
  }

  void pack(Direction direction, std::byte* to) const {
    for_each_share(direction, to, [](const Channel& channel, auto bytes) { channel.pack(bytes); });
  }

  void unpack(Direction direction, const std::byte* from) const {
    for_each_share(opposite(direction), from, [](const Channel& channel, auto bytes) { channel.unpack(bytes); });
  }

  template <class Byte, class Visit>
  void for_each_share(Direction way, Byte* message, Visit visit) const {
    std::span<Byte> left(message, outgoing_bytes(load, way));
    for (const Channel& channel : channels) {
      const std::size_t bytes = std::min(outgoing_bytes(channel, way), left.size());
      if (bytes > 0) visit(channel, std::exchange(left, left.subspan(bytes)).first(bytes));
    }
  }
};

}  // namespace halocline::detail
