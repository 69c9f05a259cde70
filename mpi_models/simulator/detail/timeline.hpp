#pragma once

#include <array>
#include <span>

#include "pricer.hpp"

namespace halocline::detail {

/// A message on its way.
struct Arrival {
  double sent = 0;
  const Price* price = nullptr;
  int flow = no_flow;  ///< Its number in a FlowNetwork, if that carries it.
  // The number of the wait that completes it, at each end:
  std::uint32_t senders_wait = 0;
  std::uint32_t receivers_wait = 0;
  double flow_end = 0;

  static constexpr int no_flow = -1;
  [[nodiscard]] double end_if_unqueued() const { return flow == no_flow ? sent + price->delayed_seconds() : flow_end; }
};

/// One rank's clock, and what it was spent on.
struct Timeline {
  double now = 0;
  /// When its network link is free: of what has come in, of what it sent before its last wait, and of all that it sent.
  enum LinkClock : std::uint8_t { in_free, out_free, out_free_next };
  std::array<double, 3> link{};
  TimeSplit split;

  void compute(double seconds);
  /// Waits until `sent`, if need be, and charges the rest up to `done` to the mechanism.
  void transfer(Mechanism mechanism, double sent, double done);
  /// Returns the message as its receiver will find it. It refers to `price`.
  Arrival send(const Price& price);
  /// Completes the receives of one wait.
  void receive(std::span<Arrival> arrivals);
  /// Repeats, `times` more, all that has happened since `earlier`.
  void repeat_since(const Timeline& earlier, double times);
};

}  // namespace halocline::detail
