#pragma once

#include <span>

#include "pricer.hpp"

namespace halocline::detail {

/// A message on its way to a rank.
struct Arrival {
  double sent = 0;
  Mechanism mechanism = Mechanism::shared;
  Price price;
};

/// One rank's clock, and what it was spent on.
struct Timeline {
  double now = 0;
  TimeSplit split;

  void compute(double seconds);
  /// Waits until `sent`, if need be, and charges the rest up to `done` to the mechanism.
  void transfer(Mechanism mechanism, double sent, double done);
  /// Returns the message as its receiver will find it.
  Arrival send(Mechanism mechanism, const Price& price);
  /// Completes the receives of one wait.
  void receive(std::span<Arrival> arrivals);
  /// Repeats, `times` more, all that has happened since `earlier`.
  void repeat_since(const Timeline& earlier, double times);
};

}  // namespace halocline::detail
