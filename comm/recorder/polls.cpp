#include "polls.hpp"

#include <algorithm>
#include <utility>

namespace halocline::recorder {
namespace {

// In nanoseconds:
constexpr std::int64_t bare_loop = 105;  // between two polls of a loop that does nothing else, even in Python
constexpr std::int64_t long_pause = 5'000;
constexpr std::int64_t sample_interval = 20'000;
constexpr std::int64_t most_to_switch = 50'000;

/// So many polls in a row are all timed, since a program may look once at each of its peers and then work.
constexpr std::int64_t least_streak = 64;
/// A wait spends at least so many times as long on polls as on work.
constexpr std::int64_t work_weight = 4;
/// Beyond this, one stretch counts only once. A virtual machine's pause looks like work too.
constexpr std::int64_t most_weighted = 1'000'000;

}  // namespace

trace::Times Polls::advance() {
  const trace::Times now = log_.now();
  return now - std::exchange(last_, now);
}

/// The wait is that end of the run in which polling leads by the most. So an interrupt does not cut a long one short.
void Polls::weigh(const trace::Times& stretch, std::int64_t working) {
  const bool slept = stretch.processor <= std::min(stretch.wall / 5, most_to_switch);
  if (slept) working = 0;
  lead_ += stretch.processor - working - work_weight * std::min(working, most_weighted);
  if (lead_ >= 0) return;
  lead_ = 0;
  start_ = last_;
}

void Polls::weigh_skipped() {
  const std::int64_t polls = std::exchange(skipped_, 0);
  log_.charge(static_cast<std::int64_t>(static_cast<double>(polls) * untimed_cost));
  const trace::Times stretch = advance();
  const std::int64_t unexplained = stretch.processor - 2 * polls * (inside_ + gap_);
  streak_ = unexplained > long_pause ? 0 : streak_ + polls;
  // No link is slower than a nanosecond of the processor for a byte.
  const std::int64_t working = gap_ > bare_loop ? stretch.processor - polls * inside_ : unexplained - pending_bytes;
  weigh(stretch, std::max<std::int64_t>(working, 0));
}

void Polls::time_entry() {
  to_skip_ = 0;
  if (std::exchange(stamps_, log_.stamps()) != log_.stamps()) {
    log_.charge(static_cast<std::int64_t>(static_cast<double>(std::exchange(skipped_, 0)) * untimed_cost));
    start_ = last_ = log_.now();
    lead_ = 0;
    return;
  }
  if (skipped_ > 0) return weigh_skipped();
  const trace::Times gap = advance();
  gap_ = gap.processor;
  weigh(gap, gap_ > bare_loop ? gap_ : 0);
  streak_ = gap.wall > long_pause ? 0 : streak_ + 1;
  if (streak_ < least_streak) return;
  to_skip_ = std::min(streak_ / 8, sample_interval / std::max<std::int64_t>(inside_ + gap_, 10));
  skipped_ = std::min<std::int64_t>(to_skip_, 1);
}

void Polls::time_exit() {
  const trace::Times poll = advance();
  inside_ = poll.processor;
  weigh(poll, 0);
}

trace::Times Polls::found() {
  if (log_.stamps() != stamps_) return log_.now();  // a callback has left events meanwhile
  if (skipped_ > 0) weigh_skipped();
  return start_;
}

}  // namespace halocline::recorder
