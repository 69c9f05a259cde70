#pragma once

#include <set>
#include <string>

#include <halocline/mpi_models/simulator.hpp>

namespace halocline::detail {

struct Price {
  double seconds = 0;
  double wire_seconds = 0;  ///< The part that grows with size, which two messages on one link cannot share.
  double busy_seconds = 0;  ///< What the sender's core spends on it meanwhile.
};

/// Turns single operations into seconds, and remembers what it had to assume.
class Pricer {
 public:
  Pricer(const Schedule& schedule, const Placement& placement, const Machine& machine,
         const PredictionOptions& options);

  double compute(int rank, const op::Compute& compute);

  [[nodiscard]] Mechanism mechanism(int from, const op::Send& send) const;
  /// `two_way` says that a message travels the other way at the same time.
  Price message(Mechanism mechanism, std::int64_t bytes, bool two_way);

  /// The slowest mechanism among the group's ranks, and the collective's time on it.
  std::pair<Mechanism, double> collective(const op::Collective& collective);

  void add_remarks(Prediction& prediction) const;

 private:
  const Link& link(Mechanism mechanism);

  const Placement& placement_;
  const Machine& machine_;
  PredictionOptions options_;
  double total_work_;
  std::vector<int> busy_cores_;  // by node
  PerMechanism<const Link*> links_;
  PerMechanism<bool> lacked_exchange_;
  std::set<std::string> assumptions_;
};

}  // namespace halocline::detail
