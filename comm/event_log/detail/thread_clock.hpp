#pragma once

#include <cstdint>

#include <halocline/mpi_models/trace/format.hpp>

namespace halocline::detail::tracing {

using namespace trace;  // NOLINT(google-build-using-namespace): the records that are written here

std::int64_t wall_nanoseconds();
/// Of the calling thread.
std::int64_t processor_nanoseconds();

/// The three times of the thread that made it. None of them runs backwards, or faster than the wall clock.
///
/// Processor time takes a system call, which costs twenty times as much as the wall clock. So for 50 us after each
/// reading the thread is taken to have kept its core, and the next reading corrects that.
class ThreadClock {
 public:
  ThreadClock();
  ThreadClock(const ThreadClock&) = delete;
  ThreadClock& operator=(const ThreadClock&) = delete;
  ~ThreadClock();

  Times now();
  /// So much of the thread's processor time was spent on timing it, and is to count as stolen.
  void charge(std::int64_t nanoseconds) { charged_ += nanoseconds; }
  /// With its own system calls.
  [[nodiscard]] std::int64_t charged() const { return charged_; }

 private:
  /// What the scheduler has counted.
  struct Absences {
    std::int64_t queued = 0;  // nanoseconds in the run queue
    std::int64_t sleeps = 0;
  };

  [[nodiscard]] Absences absences() const;
  void read_processor(std::int64_t wall);

  int schedstat_;
  Times last_;
  std::int64_t read_at_ = 0;
  std::int64_t away_ = 0;       // wall less processor time, at the last reading
  std::int64_t explained_ = 0;  // the same, when `absences_` were read
  Absences absences_;
  std::int64_t stolen_ = 0;
  std::int64_t charged_ = 0;
};

}  // namespace halocline::detail::tracing
