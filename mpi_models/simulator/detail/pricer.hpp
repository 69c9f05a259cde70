#pragma once

#include <set>

#include "compute_pricer.hpp"
#include "operation_costs.hpp"

namespace halocline::detail {

/// All that a message's price depends on, but for the job's load.
struct Message {
  std::int64_t bytes = 0;
  Mechanism mechanism = Mechanism::shared;
  bool two_way = false;  ///< Another travels the other way at the same time.
  bool synchronous = false;
  int ranks_on_node = 1;  ///< With its sender.

  friend auto operator<=>(const Message&, const Message&) = default;
};

/// How a job's messages are spread.
struct Load {
  double senders = 1;  ///< The share of the ranks that send them: 1 in a halo exchange, and little in a scatter.
  double leaving = 0;  ///< The share of the network's bytes that leave their switch.
};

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

struct CollectiveCost {
  Mechanism mechanism = Mechanism::shared;  ///< The slowest that it uses.
  double seconds = 0;                       ///< From the last rank's arrival to the last one's departure.
};

/// Turns single operations into seconds, and keeps an account of what it had to assume. `times` is how often the job
/// does each.
class Pricer {
 public:
  /// A `rough` one does without the machine's times of operations, which are slow to take in.
  Pricer(const Schedule& schedule, const Placement& placement, const Machine& machine, const PredictionOptions& options,
         bool rough = false);
  Pricer(const Pricer&) = delete;
  Pricer& operator=(const Pricer&) = delete;

  double compute(int rank, const op::Compute& compute, double times = 1) {
    return computer_.seconds(rank, compute, times);
  }
  Price message(const Message& message, const Load& load = {}, double times = 1);
  CollectiveCost collective(const op::Collective& collective, double times = 1);

  /// It is taken to be one-way.
  [[nodiscard]] Message message_of(int from, const op::Send& send) const;
  /// The share of a computation, which does not call MPI, during which the message travels.
  double unattended_share(const Message& message);
  /// Ranks with the same number share a network link.
  [[nodiscard]] int node_of(int rank) const { return homogeneous_ ? rank : placement_[rank].node; }
  [[nodiscard]] bool leaves_switch(int from, int to) const;

  /// Accounts for all the time that messages spend behind others on their nodes' links.
  void add_sharing(double seconds, const Load& load);
  Doubts& doubts() { return doubts_; }
  /// Adds the explanations, the assumptions and the range to a prediction's time and split.
  void complete(int followed_ranks, Prediction& prediction);

 private:
  /// Throws InputError if nothing tells of it.
  const Link& link(Mechanism mechanism);
  [[nodiscard]] Mechanism mechanism_of(int from, const op::Send& send) const;
  [[nodiscard]] Spread spread_of(const op::Group& group) const;
  [[nodiscard]] double switch_slowdown(const Load& load) const;
  Price idle_price(const Message& message, const Load& load);
  /// Returns the least that the ranks' crowding leaves it.
  OperationCost crowd(Price& price, std::int64_t bytes, int senders);
  void doubt_stand_in(Mechanism mechanism, double seconds);
  void doubt_link(const Message& message, const Price& price, double unexplained_seconds, double times);

  const Placement& placement_;
  bool homogeneous_;
  std::vector<int> ranks_on_node_;
  Cluster cluster_;
  Doubts doubts_;
  OperationCosts operations_;
  ComputePricer computer_;
  std::set<Mechanism> used_;
};

}  // namespace halocline::detail
