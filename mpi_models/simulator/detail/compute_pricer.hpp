#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>

#include <halocline/mpi_models/simulator.hpp>

namespace halocline::detail {

using Assumptions = std::set<std::string>;

/// Turns computations into seconds, and keeps an account of them.
class ComputePricer {
 public:
  ComputePricer(const Schedule& schedule, const Placement& placement, const Machine& machine,
                std::optional<double> work_seconds, Assumptions& assumptions);

  /// The time of one of the `times` that the rank does this.
  double seconds(int rank, const op::Compute& compute, double times = 1);

  /// Of all that was priced, weighed by time.
  [[nodiscard]] double noise() const { return share_of(noise_seconds_); }
  /// Fills in the imbalance, and the parts of the split's computation.
  void explain(Prediction& prediction) const;

 private:
  struct UnitCost {
    double seconds = 0;
    double alone_seconds = 0;  // if no other core of the node were busy
    double noise = 0;
  };

  const UnitCost& unit_cost(const op::Compute& compute, const Seat& seat);
  double dispatch_seconds(int threads);
  [[nodiscard]] double share_of(double seconds) const { return all_seconds_ > 0 ? seconds / all_seconds_ : 0; }

  const Placement& placement_;
  const Machine& machine_;
  Assumptions& assumptions_;
  std::optional<double> work_seconds_;
  double total_work_;
  std::vector<int> busy_cores_;  // by node
  std::map<std::tuple<double, int, bool, std::string>, UnitCost, std::less<>>
      units_;                         // by working set, cores, need, kind
  std::map<int, double> dispatches_;  // by threads

  // Totals over the ranks:
  double all_seconds_ = 0;
  double noise_seconds_ = 0;
  double dispatch_seconds_ = 0;
  double crowding_seconds_ = 0;
  double all_work_ = 0;
  std::vector<double> busiest_threads_work_;  // by rank
};

}  // namespace halocline::detail
