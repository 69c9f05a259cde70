#pragma once

#include <cstdint>

#include "event_log/detail/log.hpp"

namespace halocline::recorder {

/// Tells waiting from working in a run of tests and probes. Polls that find nothing leave no event, and so are work,
/// unless they lead up to one that does find something with little else in between.
///
/// Reading the clock costs more than a poll. So of many quick ones only a sample is timed, which stands for the rest.
class Polls {
 public:
  explicit Polls(detail::tracing::Log& log) : log_(log) {}

  void begin() {
    if (skipped_ < to_skip_ && log_.stamps() == stamps_) {
      ++skipped_;
    } else {
      time_entry();
    }
  }
  void missed() {
    if (skipped_ == 0) time_exit();
  }
  /// Returns when the wait for it began.
  trace::Times found();
  void forget_streak() { streak_ = skipped_ = to_skip_ = 0; }

  /// Of the transfers under way, which a poll may spend its time on.
  std::int64_t pending_bytes = 0;
  /// What a poll that is not timed still costs, in nanoseconds.
  double untimed_cost = 0;

 private:
  void time_entry();
  void time_exit();
  void weigh_skipped();
  trace::Times advance();
  void weigh(const trace::Times& stretch, std::int64_t working);

  detail::tracing::Log& log_;
  std::uint64_t stamps_ = 0;  // the log's; any other event ends a run
  std::int64_t to_skip_ = 0;
  std::int64_t skipped_ = 0;
  std::int64_t streak_ = 0;  // polls since the last long pause between two

  // In nanoseconds of processor time:
  std::int64_t inside_ = 0;  // the last timed poll
  std::int64_t gap_ = 0;     // and from it to the next
  std::int64_t lead_ = 0;    // of polling over work, since the wait's start
  trace::Times start_;
  trace::Times last_;
};

}  // namespace halocline::recorder
