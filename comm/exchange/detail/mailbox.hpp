#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace halocline::detail {

/// Two slots in a shared window, which two ranks trade in every exchange: each fills the one that it holds, stamps it,
/// and takes over the other once that is stamped.
///
/// So a rank only ever overwrites what it has itself finished reading, and the stamps need no acknowledgement. It also
/// writes to cache lines that it has just fetched, which halves the traffic between the cores.
///
/// A stamp is the number of the exchange, and the length of the payload. It shares a full payload's last cache line,
/// and no other, so a small message reaches the reader in one line.
class Mailbox {
 public:
  /// Processors fetch cache lines in pairs.
  static constexpr std::size_t alignment = 128;
  /// The most that share a line with the stamp.
  static constexpr std::size_t one_line_bytes = 64 - sizeof(std::uint64_t);

  /// `capacity` is the larger of the two directions' payloads.
  static constexpr std::size_t slot_bytes(std::size_t capacity) {
    return round_up(capacity + sizeof(std::uint64_t), alignment);
  }

  Mailbox() = default;
  /// The slots are aligned and zero. The peer names them in the other order.
  Mailbox(std::byte* held, std::byte* other, std::size_t capacity)
      : held_(held), other_(other), stamp_offset_(round_up(capacity, sizeof(std::uint64_t))) {}

  /// Where to write before `publish`, and where to read after `collect`.
  [[nodiscard]] std::byte* payload() const { return held_; }

  void publish(std::size_t bytes) {
    stamp(held_).store(std::uint64_t{++exchanges_} << 32 | static_cast<std::uint32_t>(bytes),
                       std::memory_order_release);
  }

  /// Takes over the peer's slot if it has been published.
  [[nodiscard]] bool collect() {
    const std::uint64_t found = stamp(other_).load(std::memory_order_acquire);
    if (found >> 32 != exchanges_) return false;
    collected_bytes_ = static_cast<std::uint32_t>(found);
    std::swap(held_, other_);
    return true;
  }

  /// Modulo 2^32.
  [[nodiscard]] std::uint32_t collected_bytes() const { return collected_bytes_; }

 private:
  using Stamp = std::atomic_ref<std::uint64_t>;
  static_assert(Stamp::is_always_lock_free, "a lock would be private to its process");

  static constexpr std::size_t round_up(std::size_t bytes, std::size_t unit) {
    return (bytes + unit - 1) / unit * unit;
  }

  [[nodiscard]] Stamp stamp(std::byte* slot) const {
    return Stamp(*reinterpret_cast<std::uint64_t*>(slot + stamp_offset_));
  }

  std::byte* held_ = nullptr;
  std::byte* other_ = nullptr;
  std::size_t stamp_offset_ = 0;
  std::uint32_t exchanges_ = 0;  // it may wrap round, since the peer is never more than one ahead
  std::uint32_t collected_bytes_ = 0;
};

}  // namespace halocline::detail
