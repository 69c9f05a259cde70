#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include <halocline/comm/communicator.hpp>

namespace halocline {

/// One name's total time, over the ranks that timed it.
struct TimerSummary {
  std::string name;
  int ranks = 0;
  std::int64_t calls = 0;  ///< The most on any rank.
  double min_seconds = 0;
  double mean_seconds = 0;
  double max_seconds = 0;
  int slowest_rank = 0;
  std::vector<double> seconds_by_rank{};  ///< 0 where it was not timed.
};

/// Wall time by name. Ranks may time different names, and any thread may call `time`.
class Timers {
  struct Entry;

 public:
  /// Adds the time until its end, or until `stop`. It must not outlive its Timers.
  class [[nodiscard]] Scope {
   public:
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { stop(); }

    void stop();

   private:
    friend Timers;
    Scope(Timers& timers, Entry& entry) : timers_(timers), entry_(&entry) {}

    Timers& timers_;
    Entry* entry_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  };

  explicit Timers(Communicator communicator) : communicator_(std::move(communicator)) {}

  /// Starts now, on this rank alone.
  Scope time(std::string_view name);
  /// Starts when all ranks have come, so that the time holds no wait for a rank that was late before. Collective.
  Scope time_synchronised(std::string_view name);

  /// The scopes that have ended, in the order in which rank 0 and then the others first used their names. Collective.
  [[nodiscard]] std::vector<TimerSummary> summary() const;
  /// The same as a table. Collective.
  [[nodiscard]] std::string report() const;

 private:
  struct Entry {
    std::string name;
    std::int64_t calls = 0;
    double seconds = 0;
  };

  Communicator communicator_;
  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
};

}  // namespace halocline
