#pragma once

#include <optional>
#include <string>
#include <vector>

#include <halocline/mpi_models/machine.hpp>
#include <halocline/mpi_models/placement.hpp>
#include <halocline/mpi_models/schedule.hpp>

namespace halocline {

struct PredictionOptions {
  /// The schedule's whole work on one core, in place of the machine's compute costs.
  std::optional<double> work_seconds;
  /// Price every link as `network`, as if each rank had a node and its link to itself.
  bool homogeneous = false;
  /// Skip ahead in a repeat once it is periodic, which changes nothing but rounding. A job too large to follow that far
  /// continues at the pace that it has reached, and the prediction's assumptions say so.
  bool extrapolate = true;
  /// Of the run from which `work_seconds` was worked out. The range grows with the distance from it.
  std::int64_t work_cores = 1;
};

/// Where one rank's time goes.
struct TimeSplit {
  double compute = 0;
  PerMechanism<double> transfer;  ///< Only what computation does not hide.
  double waiting = 0;             ///< For a peer that has yet to send.

  [[nodiscard]] double total() const;
};

struct Prediction {
  double seconds = 0;
  TimeSplit split;  ///< Of the slowest rank; it adds up to `seconds`.
  Traffic traffic;
  std::vector<std::string> assumptions;  ///< Those of `doubts`.
  std::vector<std::string> emulated;     ///< The links used whose costs come from an emulation.

  /// The range, from all `doubts` together.
  double low_seconds = 0;
  double high_seconds = 0;
  double imbalance = 0;                  ///< By what fraction the busiest core's work exceeds the mean.
  PerMechanism<double> most_transfer{};  ///< Of any rank, which is often what the slowest waits for.
  // Parts of `split.compute`:
  double dispatch_seconds = 0;  ///< Starting and joining threads.
  double crowding_seconds = 0;  ///< What cores lose because others of their node are busy.
  double numa_seconds = 0;      ///< What threads lose because they span NUMA regions.

  std::vector<Doubt> doubts{};  ///< All that it takes for granted; those that may move it most come first.
  int idle_ranks = 0;           ///< That have no work, if others have some.
};

/// Follows every rank through the schedule. Throws InputError if the machine lacks a cost that the schedule needs,
/// and Error if the schedule deadlocks.
Prediction simulate(const Schedule& schedule, const Placement& placement, const Machine& machine,
                    const PredictionOptions& options = {});

/// One rank's time if each peer kept step with it and answered each message in kind. It is cheap at any scale,
/// and serves to compare settings.
double estimate_in_step(const Schedule& schedule, int rank, const Placement& placement, const Machine& machine,
                        const PredictionOptions& options = {});

}  // namespace halocline
