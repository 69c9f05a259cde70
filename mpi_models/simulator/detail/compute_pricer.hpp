#pragma once

#include <map>
#include <string>
#include <tuple>

#include <halocline/mpi_models/cluster.hpp>
#include <halocline/mpi_models/simulator.hpp>

#include "doubts.hpp"

namespace halocline::detail {

/// Turns computations into seconds, and keeps an account of them.
class ComputePricer {
 public:
  /// `busy_cores` are by node.
  ComputePricer(const Schedule& schedule, const Placement& placement, std::vector<int> busy_cores,
                const Cluster& cluster, const PredictionOptions& options, Doubts& doubts);

  /// The time of one of the `times` that the rank does this.
  double seconds(int rank, const op::Compute& compute, double times = 1);

  /// Fills in the imbalance and the parts of the split's computation, and hands in its doubts.
  void complete(int followed_ranks, Prediction& prediction);

 private:
  struct UnitCost {
    double seconds = 0;
    double alone_seconds = 0;  // if no other core of the node were busy
    double noise = 0;
    double guessed_seconds = 0;  // of `seconds`, those that were not measured
    std::string guess;
    double units = 0;  // so far
  };

  UnitCost& unit_cost(const op::Compute& compute, const Seat& seat);
  UnitCost& device_cost(const op::Compute& compute, const Seat& seat);
  [[nodiscard]] double memory_seconds(int busy_cores, int threads) const;
  [[nodiscard]] UnitCost typical_cost(std::string_view kind, double bytes, int busy_cores, int threads) const;
  [[nodiscard]] UnitCost measured_cost(std::span<const ComputeSample> samples, double bytes, int busy_cores,
                                       int threads) const;
  [[nodiscard]] double dispatch_seconds(int threads) const;
  [[nodiscard]] double share_of(double seconds) const { return all_seconds_ > 0 ? seconds / all_seconds_ : 0; }

  const Placement& placement_;
  const Cluster& cluster_;
  const Machine& machine_;
  Doubts& doubts_;
  PredictionOptions options_;
  double total_work_;
  std::vector<int> busy_cores_;  // by node
  std::map<std::tuple<double, int, int, bool, std::string>, UnitCost, std::less<>>
      units_;  // by working set, busy cores, threads, need and kind

  // Totals over the ranks:
  double all_seconds_ = 0;
  double shared_out_seconds_ = 0;  // from the options' work_seconds
  double stated_seconds_ = 0;      // by the schedule itself
  double numa_seconds_ = 0;
  double dispatch_seconds_ = 0;
  double all_work_ = 0;
  std::vector<double> busiest_threads_work_;  // by rank
};

}  // namespace halocline::detail
