#include "period_finder.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace halocline::detail {
namespace {

/// As many iterations as take the simulator some hundredths of a second, and at least enough to show a pace.
std::int64_t affordable_iterations(const PricedSchedule& schedule) {
  return std::max<std::int64_t>(1'000'000 / (std::ssize(schedule.steps) + 1), 4);
}

}  // namespace

PeriodFinder::PeriodFinder(const PricedSchedule& schedule)
    : leader_(schedule.ranks()), max_patience_(affordable_iterations(schedule)) {
  std::iota(leader_.begin(), leader_.end(), 0);
  const auto find = [&](int rank) {
    while (leader_[rank] != rank) rank = leader_[rank] = leader_[leader_[rank]];
    return rank;
  };
  const auto join = [&](int a, int b) {
    const auto [low, high] = std::minmax({find(a), find(b)});
    leader_[high] = low;
  };
  for (const auto& [from, to, one_sided] : schedule.pipes) join(from, to);
  for (const op::Group& group : schedule.groups) {
    for (int member = 1; member < group.count; ++member) join(group.rank_of(0), group.rank_of(member));
  }
  for (int rank = 0; rank < std::ssize(leader_); ++rank) leader_[rank] = find(rank);
}

bool PeriodFinder::shifted(const std::vector<Timeline>& after) const {
  const auto advance = [&](std::size_t rank) { return after[rank].now - landmark_[rank].now; };
  for (std::size_t rank = 0; rank < leader_.size(); ++rank) {
    const double rounding = 1e-11 * advance(rank) + 1e-15 * after[rank].now;
    if (std::abs(advance(rank) - advance(leader_[rank])) > rounding) return false;
    for (std::size_t clock = 0; clock < after[rank].link.size(); ++clock) {
      const double link_advance = after[rank].link[clock] - landmark_[rank].link[clock];
      if (link_advance != 0 && std::abs(link_advance - advance(rank)) > rounding) return false;
    }
  }
  return true;
}

double PeriodFinder::continue_pace(std::vector<Timeline>& timelines, double times) const {
  const auto latest = [](const std::vector<Timeline>& all) { return std::ranges::max(all, {}, &Timeline::now).now; };
  const double advance = times * (latest(timelines) - latest(landmark_));
  for (std::size_t rank = 0; rank < timelines.size(); ++rank) {
    Timeline& timeline = timelines[rank];
    const double target = timeline.now + advance;
    const std::array link = timeline.link;
    timeline.repeat_since(landmark_[rank], times);
    std::ranges::transform(link, timeline.link.begin(), [&](double clock) { return clock + advance; });
    timeline.split.waiting = std::max(timeline.split.waiting + target - timeline.now, 0.0);
    timeline.now = target;
  }
  return advance;
}

PeriodFinder::Skip PeriodFinder::skip(std::vector<Timeline>& timelines, std::int64_t most, std::int64_t in_flight) {
  if (std::exchange(landmark_in_flight_, in_flight) != in_flight) forget();
  // Brent's cycle detection: compare with one earlier state, and renew that after 1, 2, 4, ... iterations.
  const std::int64_t period = ++since_landmark_;
  const std::int64_t times = landmark_.empty() ? 0 : most / period;
  Skip skipped{.iterations = times * period};
  if (times > 0 && in_flight == 0 && shifted(timelines)) {
    for (std::size_t rank = 0; rank < timelines.size(); ++rank) {
      timelines[rank].repeat_since(landmark_[rank], static_cast<double>(times));
    }
  } else if (times > 1 && period == patience_ && period >= max_patience_) {
    skipped.seconds = continue_pace(timelines, static_cast<double>(times));
    approximated_ = true;
  } else {
    if (landmark_.empty() || period == patience_) {
      if (!landmark_.empty()) patience_ *= 2;
      landmark_ = timelines;
      since_landmark_ = 0;
    }
    return {};
  }
  forget();
  return skipped;
}

}  // namespace halocline::detail
