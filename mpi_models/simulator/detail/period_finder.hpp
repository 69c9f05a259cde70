#pragma once

#include <vector>

#include "priced_schedule.hpp"
#include "timeline.hpp"

namespace halocline::detail {

/// Watches the ranks' clocks from one iteration of a repeat to the next.
///
/// Only differences between clocks affect what happens. So once ranks that talk to each other have all advanced by
/// the same time over some iterations, with no message in flight between them, those iterations recur for ever.
///
/// That can take thousands of iterations, while ranks that are slightly faster use up their slack. The job's pace is
/// by then long set by its slowest ranks, so when a large job has had its share of effort, that pace is continued.
class PeriodFinder {
 public:
  explicit PeriodFinder(const PricedSchedule& schedule);

  /// Call when the iterations stop being alike.
  void forget() {
    landmark_.clear();
    patience_ = 1;
  }

  struct Skip {
    std::int64_t iterations = 0;
    double seconds = 0;  ///< By which messages in flight must be put forward.
  };

  /// Takes the state after one more iteration. If it is periodic, advances it by whole periods, up to `most`
  /// iterations. `in_flight` counts the sends and receives that no wait has completed.
  Skip skip(std::vector<Timeline>& timelines, std::int64_t most, std::int64_t in_flight);

  /// Whether any skip continued the pace without having seen a period.
  [[nodiscard]] bool approximated() const { return approximated_; }

 private:
  double continue_pace(std::vector<Timeline>& timelines, double times) const;
  [[nodiscard]] bool shifted(const std::vector<Timeline>& after) const;

  std::vector<int> leader_;  // of each rank: one rank of all those that it is connected to
  std::vector<Timeline> landmark_;
  std::int64_t landmark_in_flight_ = 0;
  std::int64_t since_landmark_ = 0;
  std::int64_t patience_ = 1;
  std::int64_t max_patience_;
  bool approximated_ = false;
};

}  // namespace halocline::detail
