#include "thread_clock.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace halocline::detail::tracing {
namespace {

constexpr std::int64_t resolution = 50'000;
constexpr std::int64_t most_for_a_reading = 3'000;  // beyond that, the thread lost its core meanwhile

std::int64_t read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

}  // namespace

std::int64_t wall_nanoseconds() { return read_clock(CLOCK_MONOTONIC); }
std::int64_t processor_nanoseconds() { return read_clock(CLOCK_THREAD_CPUTIME_ID); }

ThreadClock::ThreadClock()
    : schedstat_(open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC)), absences_(absences()) {
  last_ = {.wall = wall_nanoseconds(), .processor = processor_nanoseconds()};
  read_at_ = last_.wall;
  away_ = explained_ = last_.wall - last_.processor;
}

ThreadClock::~ThreadClock() {
  if (schedstat_ >= 0) close(schedstat_);
}

ThreadClock::Absences ThreadClock::absences() const {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  std::array<char, 96> line{};  // time on the core, time in the queue, turns
  char* rest = line.data();
  if (pread(schedstat_, line.data(), line.size() - 1, 0) > 0) std::strtoll(line.data(), &rest, 10);
  return {.queued = std::strtoll(rest, nullptr, 10), .sleeps = usage.ru_nvcsw};
}

/// A thread that never slept was kept from its core: by another process, a quota or the hypervisor. If it did sleep,
/// only its time in the run queue is known to be stolen.
void ThreadClock::read_processor(std::int64_t wall) {
  read_at_ = wall;
  away_ = wall - processor_nanoseconds();
  const std::int64_t unexplained = away_ - explained_;
  if (unexplained < resolution) return;
  const Absences now = absences();
  stolen_ += now.sleeps == absences_.sleeps ? unexplained : std::min(unexplained, now.queued - absences_.queued);
  absences_ = now;
  explained_ = away_;
}

Times ThreadClock::now() {
  std::int64_t wall = wall_nanoseconds();
  // The scheduler is most likely to take the core in that very system call, and that absence must be seen too.
  for (int readings = 0; readings < 3 && wall - read_at_ > resolution; ++readings) {
    read_processor(wall);
    wall = wall_nanoseconds();
    charge(std::min(wall - read_at_, most_for_a_reading));
  }
  const std::int64_t elapsed = wall - last_.wall;
  const std::int64_t running = std::clamp<std::int64_t>(wall - away_ - charged_ - last_.processor, 0, elapsed);
  return last_ = {wall, last_.processor + running, std::min(stolen_ + charged_, last_.stolen + elapsed - running)};
}

}  // namespace halocline::detail::tracing
