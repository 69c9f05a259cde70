#pragma once

#include <chrono>
#include <thread>

namespace halocline::detail {

/// The pauses of one wait: spinning while the peer is probably about to arrive, then yielding the core in case the peer
/// needs it, and at last sleeping.
class Backoff {
 public:
  /// With `crowded` there are more threads than cores, so spinning only delays the peer.
  explicit Backoff(bool crowded) : spins_left_(crowded ? 0 : spins) {}

  [[nodiscard]] bool spinning() const { return spins_left_ > 0; }

  void pause() {
    using namespace std::chrono_literals;
    if (spinning()) {
      if (--spins_left_ > spins - eager_spins) return;
#if defined(__x86_64__)
      __builtin_ia32_pause();
#elif defined(__aarch64__)
      asm volatile("yield");
#endif
      return;
    }
    const auto now = Clock::now();
    if (since_ == Clock::time_point{}) since_ = now;
    // Waking takes about 100 us, which is little only beside a wait of milliseconds.
    if (now - since_ < 5ms) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(20us);
    }
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr int spins = 2000;
  static constexpr int eager_spins = 64;  // without a pause, which alone takes a fifth as long as a small exchange

  int spins_left_;
  Clock::time_point since_;
};

}  // namespace halocline::detail
