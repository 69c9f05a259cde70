#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include <halocline/comm/exchange.hpp>

#include "mailbox.hpp"

namespace halocline::detail {

/// The way to one peer, and the memory that it takes.
struct Route {
  Mechanism mechanism = Mechanism::network;

  // Through the window:
  std::optional<std::size_t> heap_offset;
  Mailbox mailbox;

  // By messages, or to the rank itself:
  std::unique_ptr<std::byte[]> send_buffer;     // NOLINT(modernize-avoid-c-arrays): a vector would touch it first
  std::unique_ptr<std::byte[]> receive_buffer;  // NOLINT(modernize-avoid-c-arrays)
};

/// All channels to one rank.
struct Peer {
  int rank = 0;
  std::size_t send_bytes = 0;
  std::size_t receive_bytes = 0;
  std::vector<Channel> channels;
  Route route;

  [[nodiscard]] std::size_t capacity() const { return std::max(send_bytes, receive_bytes); }
  [[nodiscard]] bool silent() const { return send_bytes == 0 && receive_bytes == 0; }
  [[nodiscard]] std::span<std::byte> send_buffer() const { return {route.send_buffer.get(), send_bytes}; }
  [[nodiscard]] std::span<std::byte> receive_buffer() const { return {route.receive_buffer.get(), receive_bytes}; }

  void pack(std::span<std::byte> bytes) const {
    for (const Channel& channel : channels) {
      if (channel.send_bytes > 0) channel.pack(bytes.first(channel.send_bytes));
      bytes = bytes.subspan(channel.send_bytes);
    }
  }

  void unpack(std::span<const std::byte> bytes) const {
    for (const Channel& channel : channels) {
      if (channel.receive_bytes > 0) channel.unpack(bytes.first(channel.receive_bytes));
      bytes = bytes.subspan(channel.receive_bytes);
    }
  }
};

}  // namespace halocline::detail
