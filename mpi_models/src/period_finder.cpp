#include "period_finder.hpp"

#include <cmath>
#include <numeric>

namespace halocline::detail {

PeriodFinder::PeriodFinder(const PricedSchedule& schedule) : leader_(schedule.steps.size()) {
  std::iota(leader_.begin(), leader_.end(), 0);
  const auto find = [&](int rank) {
    while (leader_[rank] != rank) rank = leader_[rank] = leader_[leader_[rank]];
    return rank;
  };
  const auto join = [&](int a, int b) {
    const auto [low, high] = std::minmax({find(a), find(b)});
    leader_[high] = low;
  };
  for (const auto& [from, to] : schedule.pipes) join(from, to);
  for (const op::Group& group : schedule.groups) {
    for (int member = 1; member < group.count; ++member) join(group.first, group.first + member * group.stride);
  }
  for (int rank = 0; rank < std::ssize(leader_); ++rank) leader_[rank] = find(rank);
}

bool PeriodFinder::shifted(const std::vector<Timeline>& after) const {
  const auto advance = [&](std::size_t rank) { return after[rank].now - landmark_[rank].now; };
  for (std::size_t rank = 0; rank < leader_.size(); ++rank) {
    const double rounding = 1e-11 * advance(rank) + 1e-15 * after[rank].now;
    if (std::abs(advance(rank) - advance(leader_[rank])) > rounding) return false;
  }
  return true;
}

std::int64_t PeriodFinder::skip(std::vector<Timeline>& timelines, std::int64_t most) {
  // Brent's cycle detection: compare with one earlier state, and renew that after 1, 2, 4, ... iterations.
  ++since_landmark_;
  if (!landmark_.empty() && since_landmark_ <= most && shifted(timelines)) {
    const std::int64_t periods = most / since_landmark_;
    for (std::size_t rank = 0; rank < timelines.size(); ++rank) {
      timelines[rank].repeat_since(landmark_[rank], static_cast<double>(periods));
    }
    forget();
    return periods * since_landmark_;
  }
  if (landmark_.empty() || since_landmark_ == patience_) {
    patience_ = landmark_.empty() ? 1 : 2 * patience_;
    landmark_ = timelines;
    since_landmark_ = 0;
  }
  return 0;
}

}  // namespace halocline::detail
