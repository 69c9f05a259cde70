#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <utility>

namespace halocline::detail {

/// Holds back a rank's first look at mailboxes of several cache lines.
///
/// A peer that keeps pace is still writing when this rank has published. A look then takes lines away from it that it
/// must fetch back, which between distant cores can double a step's time. Where the waits are long, the rank therefore
/// first lets its own stores leave. Between near cores that would cost more than it saves.
class FirstLook {
 public:
  void hold_back() {
    if (++calls_ % calls_between_timings == 0) since_ = Clock::now();
    long_waits_ ? await_stores() : await_instructions();
  }

  /// Once a peer has come.
  void note_arrival() {
    if (since_) long_waits_ = Clock::now() - *std::exchange(since_, std::nullopt) > long_wait;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr unsigned calls_between_timings = 32;
  static constexpr std::chrono::nanoseconds long_wait{120};  // with the clock's own time

#if defined(__x86_64__)
  // Compilers make a fence of a locked instruction, which loads may run ahead of.
  static void await_stores() { __builtin_ia32_mfence(); }
  static void await_instructions() { __builtin_ia32_lfence(); }
#else
  static void await_stores() { std::atomic_thread_fence(std::memory_order_seq_cst); }
  static void await_instructions() {}
#endif

  unsigned calls_ = 0;
  bool long_waits_ = false;
  std::optional<Clock::time_point> since_;
};

}  // namespace halocline::detail
