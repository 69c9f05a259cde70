#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace halocline::detail {

/// Two slots in a shared window, which one rank fills in turn and another reads.
///
/// A slot ends in a stamp: the number of the exchange whose payload it holds. The stamp shares the payload's last cache
/// line, and no other, so a small message reaches the reader in one line.
///
/// Mailboxes come in pairs, and both ranks stamp every exchange, even with no payload. That is also the reader's "I
/// have finished": a rank stamps n + 1 only after it has read n, and its peer reuses n's slot for n + 2 only after it
/// has seen n + 1.
class Mailbox {
 public:
  Mailbox() = default;
  /// `memory` is aligned to `alignment` and holds `footprint(payload_bytes)` bytes, zero at first.
  Mailbox(std::byte* memory, std::size_t payload_bytes)
      : slots_{memory, memory + slot_bytes(payload_bytes)}, payload_bytes_(payload_bytes) {}

  /// Processors fetch cache lines in pairs.
  static constexpr std::size_t alignment = 128;
  static constexpr std::size_t footprint(std::size_t payload_bytes) { return 2 * slot_bytes(payload_bytes); }

  [[nodiscard]] std::span<std::byte> payload(std::uint64_t exchange) const { return {slots_[exchange % 2], payload_bytes_}; }
  void publish(std::uint64_t exchange) const { stamp(exchange).store(exchange, std::memory_order_release); }
  [[nodiscard]] bool holds(std::uint64_t exchange) const { return stamp(exchange).load(std::memory_order_acquire) == exchange; }

 private:
  using Stamp = std::atomic_ref<std::uint64_t>;
  static_assert(Stamp::is_always_lock_free, "a lock would be private to its process");

  static constexpr std::size_t round_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }
  static constexpr std::size_t slot_bytes(std::size_t payload_bytes) {
    return round_up(payload_bytes + sizeof(std::uint64_t), alignment);
  }

  [[nodiscard]] Stamp stamp(std::uint64_t exchange) const {
    return Stamp(*reinterpret_cast<std::uint64_t*>(slots_[exchange % 2] + round_up(payload_bytes_, sizeof(std::uint64_t))));
  }

  std::array<std::byte*, 2> slots_{};
  std::size_t payload_bytes_ = 0;
};

}  // namespace halocline::detail
