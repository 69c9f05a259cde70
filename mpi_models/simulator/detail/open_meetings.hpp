#pragma once

#include <algorithm>
#include <map>
#include <utility>

#include "priced_schedule.hpp"

namespace halocline::detail {

/// The collectives that do not block, until their last rank has joined. A rank may be in several of one group.
class OpenMeetings {
 public:
  struct Waiter {
    int rank = 0;
    std::uint32_t wait = 0;  ///< That completes it.
    int cost = 0;
  };

  [[nodiscard]] bool ever_used() const { return !joined_.empty(); }

  /// Calls release(waiter, when what it awaits was there) for those that now have that.
  template <class Release>
  void join(const Waiter& own, const step::Join& step, int members, double now, const Release& release) {
    const std::pair key(step.group, joined_[{step.group, own.rank}]++);
    Meeting& meeting = open_[key];
    meeting.latest = std::max(meeting.latest, now);
    meeting.arrivals[own.rank] = now;
    const bool full = std::ssize(meeting.arrivals) == members;
    if (full) meeting.arrivals[op::Collective::everyone] = meeting.latest;
    if (step.awaits != op::Collective::no_one) meeting.waiters.emplace(step.awaits, own);

    for (const int awaited : {own.rank, step.awaits, op::Collective::everyone}) {
      const auto there = meeting.arrivals.find(awaited);
      if (there == meeting.arrivals.end()) continue;
      while (const auto waiter = meeting.waiters.extract(awaited)) release(waiter.mapped(), there->second);
    }
    if (full) open_.erase(key);
  }

 private:
  struct Meeting {
    double latest = 0;
    std::map<int, double> arrivals;      // by rank
    std::multimap<int, Waiter> waiters;  // by whom they await
  };

  std::map<std::pair<int, int>, std::int64_t> joined_;    // by group and rank
  std::map<std::pair<int, std::int64_t>, Meeting> open_;  // by group and turn
};

}  // namespace halocline::detail
