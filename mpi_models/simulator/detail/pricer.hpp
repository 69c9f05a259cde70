#pragma once

#include "compute_pricer.hpp"

namespace halocline::detail {

/// What one message costs.
struct Price {
  Mechanism mechanism = Mechanism::shared;
  bool rendezvous = false;
  double seconds = 0;       ///< If it travels alone.
  double wire_seconds = 0;  ///< The part that two messages of one rank cannot share.
  double node_seconds = 0;  ///< How long it keeps the other ranks of a node off the link.
  // What the cores at each end spend on it meanwhile:
  double sender_seconds = 0;
  double receiver_seconds = 0;
  // What other messages add to it at each end:
  double leaving_delay = 0;
  double entering_delay = 0;

  [[nodiscard]] double link_seconds() const { return std::max(wire_seconds, node_seconds); }
  [[nodiscard]] double delayed_seconds() const { return seconds + std::max(leaving_delay, entering_delay); }
};

/// Turns single operations into seconds, and remembers what it had to assume.
class Pricer {
 public:
  Pricer(const Schedule& schedule, const Placement& placement, const Machine& machine,
         const PredictionOptions& options);

  double compute(int rank, const op::Compute& compute, double times = 1) {
    return computer_.seconds(rank, compute, times);
  }

  [[nodiscard]] Mechanism mechanism(int from, const op::Send& send) const;
  /// `two_way` says that a message travels the other way at the same time.
  Price message(Mechanism mechanism, std::int64_t bytes, bool two_way);
  /// The share of a computation, which does not call MPI, during which the message travels.
  double unattended_share(Mechanism mechanism, std::int64_t bytes);

  /// Throws InputError if the machine has none.
  const Link& link(Mechanism mechanism);
  /// Ranks with the same number share a network link.
  [[nodiscard]] int node_of(int rank) const { return homogeneous_ ? rank : placement_[rank].node; }
  void assume(std::string assumption) { assumptions_.insert(std::move(assumption)); }

  /// Adds the range, the explanations and the assumptions to a prediction's time and split.
  void complete(Prediction& prediction) const;

 private:
  const Placement& placement_;
  const Machine& machine_;
  bool homogeneous_;
  Assumptions assumptions_;
  ComputePricer computer_;
  PerMechanism<const Link*> links_;
  PerMechanism<bool> lacked_exchange_;
};

/// What a message costs in a schedule.
inline std::int64_t priced_bytes(const op::Send& send, Mechanism mechanism) {
  return send.in_place && mechanism == Mechanism::window ? 0 : send.bytes;
}

struct CollectiveCost {
  Mechanism mechanism = Mechanism::shared;  ///< The slowest that it uses.
  double seconds = 0;                       ///< From the last rank's arrival to the last one's departure.
};

/// Follows the usual algorithms of MPI libraries round by round, over the links between the group's ranks, and takes
/// the fastest.
CollectiveCost price_collective(const op::Collective& collective, Pricer& pricer);

}  // namespace halocline::detail
