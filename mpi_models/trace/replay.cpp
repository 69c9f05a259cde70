#include <algorithm>
#include <cmath>
#include <queue>

#include <halocline/mpi_models/trace/replay.hpp>

namespace halocline::trace {
namespace {

using Role = Action::Role;

double ratio(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? std::clamp(static_cast<double>(part) / static_cast<double>(whole), 0.0, 1.0) : 0;
}

std::int64_t scaled(std::int64_t time, double factor) { return std::llround(static_cast<double>(time) * factor); }

/// Between two marks, time is taken to have been stolen evenly.
std::int64_t stolen_until(const Track& track, std::int64_t wall) {
  const auto after = std::ranges::upper_bound(track.marks, wall, {}, [](const Mark& mark) { return mark.times.wall; });
  if (after == track.marks.begin()) return 0;
  const Times& before = std::prev(after)->times;
  if (after == track.marks.end()) return before.stolen;
  const Times gap = after->times - before;
  return before.stolen + scaled(gap.stolen, ratio(wall - before.wall, gap.wall));
}

std::int64_t stolen_between(const Track& track, std::int64_t from, std::int64_t to) {
  return to > from ? stolen_until(track, to) - stolen_until(track, from) : 0;
}

std::vector<int> turns_by_time(const Recording& recording) {
  using Next = std::tuple<std::int64_t, int, std::size_t>;  // time, rank, mark
  std::priority_queue<Next, std::vector<Next>, std::greater<>> queue;
  for (int rank = 0; rank < recording.ranks(); ++rank) queue.emplace(recording.tracks[rank].begin(0).wall, rank, 0);
  std::vector<int> turns;
  while (!queue.empty()) {
    const auto [time, rank, mark] = queue.top();
    queue.pop();
    turns.push_back(rank);
    const std::vector<Mark>& marks = recording.tracks[rank].marks;
    if (mark + 1 < marks.size()) queue.emplace(marks[mark + 1].times.wall, rank, mark + 1);
  }
  return turns;
}

/// For each meeting, the most that any of its ranks had stolen once all were there.
std::vector<std::int64_t> meeting_delays(const Recording& recording) {
  std::vector<std::int64_t> delays;
  for (const Meeting& meeting : recording.meetings) {
    std::int64_t& most = delays.emplace_back(0);
    for (const Side& side : meeting.sides) {
      const Track& track = recording.tracks[side.rank];
      if (side.completed != none)
        most = std::max(most, stolen_between(track, meeting.full, track.end(side.completed).wall));
    }
  }
  return delays;
}

/// Kernels inside a call keep their share of it.
void stretch_inside(const Track& track, Id call, std::vector<std::int64_t>& times) {
  const Span& span = track.spans[call];
  const std::int64_t length = times[span.leave] - times[span.enter];
  for (Id mark = span.enter + 1; mark < span.leave; ++mark) {
    const double share = ratio(track.marks[mark].times.wall - track.begin(call).wall, track.length(call).wall);
    times[mark] = times[span.enter] + scaled(length, share);
  }
}

}  // namespace

std::int64_t end_of(const Timeline& timeline) {
  std::int64_t end = 0;
  for (const std::vector<std::int64_t>& times : timeline) end = std::max(end, times.back());
  return end;
}

/// When the last of the peers' calls began that this one may have waited for. Only what came before its end counts,
/// so the marks can be replayed in their recorded order.
///
/// A rank that is polled from within a task answers whenever it is asked, so its place in the task holds no one up.
std::int64_t Replay::ready(int rank, Id call, const Timeline& timeline, std::span<const std::int64_t> meetings) const {
  const Track& own = recording_.tracks[rank];
  std::int64_t latest = timeline[rank][own.spans[call].enter];
  const auto await = [&](int peer, Id span, std::int64_t not_before) {
    const Track& track = recording_.tracks[peer];
    if (span == none || track.spans[span].in_task) return;
    const std::int64_t began = track.begin(span).wall;
    if (began >= not_before && began < own.end(call).wall)
      latest = std::max(latest, timeline[peer][track.spans[span].enter]);
  };
  for (const auto& [role, subject] : own.actions_of(call)) {
    if (role == Role::joined) latest = std::max(latest, meetings[subject]);
    if (role == Role::received || role == Role::probe) {
      const Side& from = recording_.messages[subject].from;
      await(from.rank, from.posted, 0);
    }
    if (role == Role::sent) {  // a short message waits for no one, so only what the wait itself saw counts
      const Side& to = recording_.messages[subject].to;
      for (const Id span : {to.posted, to.completed}) await(to.rank, span, own.begin(call).wall);
    }
  }
  return latest;
}

/// finish(rank, call, when it is ready) gives the end of a call.
template <class Finish>
Timeline Replay::walk(Clock clock, Start start, const Finish& finish) const {
  Timeline timeline;
  for (const Track& track : recording_.tracks)
    timeline.emplace_back(track.marks.size(), start == Start::together ? 0 : track.begin(0).wall);
  std::vector<Id> next(timeline.size());
  std::vector<bool> in_call(timeline.size());
  std::vector<std::int64_t> meetings(recording_.meetings.size());  // the latest arrival so far
  for (const int rank : turns_) {
    const Track& track = recording_.tracks[rank];
    std::vector<std::int64_t>& times = timeline[rank];
    const Id at = next[rank]++;
    const Mark& mark = track.marks[at];
    if (at > 0 && !in_call[rank]) times[at] = times[at - 1] + length_on(clock, mark.times - track.marks[at - 1].times);
    if (!is_call(track.spans[mark.span].activity)) continue;
    in_call[rank] = mark.enters;
    if (!mark.enters) {
      times[at] = finish(rank, mark.span, ready(rank, mark.span, timeline, meetings));
      stretch_inside(track, mark.span, times);
      continue;
    }
    for (const auto& [role, subject] : track.actions_of(mark.span)) {
      if (role == Role::join) meetings[subject] = std::max(meetings[subject], times[at]);
    }
  }
  return timeline;
}

/// A transfer stands still while either side is without its core.
Replay::Cost Replay::measure(int rank, Id call, std::int64_t start, std::span<const std::int64_t> delays) const {
  const Track& track = recording_.tracks[rank];
  const std::int64_t end = track.end(call).wall;
  Cost cost{.wall = end - start};
  std::int64_t peers_stolen = 0;
  for (const Action& action : track.actions_of(call)) {
    if (action.is_meeting()) {
      if (recording_.meetings[action.subject].mechanism < cost.carrier) continue;
      cost.carrier = recording_.meetings[action.subject].mechanism;
      cost.peer = -1;
      if (action.waits()) peers_stolen = std::max(peers_stolen, delays[action.subject]);
      continue;
    }
    const Message& message = recording_.messages[action.subject];
    if (message.mechanism < cost.carrier) continue;
    cost.carrier = message.mechanism;
    cost.peer = action.is_sender() ? message.to.rank : message.from.rank;
    if (action.waits()) peers_stolen = std::max(peers_stolen, stolen_between(recording_.tracks[cost.peer], start, end));
  }
  const double own_share = 1 - ratio(stolen_between(track, start, end), cost.wall);
  constexpr std::int64_t least = 2;  // so that a viewer finds an instant inside the call, for a message to arrive at
  cost.unstolen =
      std::max(scaled(cost.wall, own_share * (1 - ratio(peers_stolen, cost.wall))), std::min(cost.wall, least));
  return cost;
}

Replay::Replay(const Recording& recording) : recording_(recording), turns_(turns_by_time(recording)) {
  for (const Track& track : recording.tracks) costs_.emplace_back(track.spans.size());
  const std::vector<std::int64_t> delays = meeting_delays(recording);
  walk(Clock::wall, Start::as_recorded, [&](int rank, Id call, std::int64_t start) {
    costs_[rank][call] = measure(rank, call, start, delays);
    return recording.tracks[rank].end(call).wall;
  });
}

Timeline Replay::play(Clock clock, std::span<const Carrier> free, Start start) const {
  return walk(clock, start, [&](int rank, Id call, std::int64_t ready) {
    const Cost& cost = costs_[rank][call];
    if (std::ranges::find(free, cost.carrier) != free.end()) return ready;
    return ready + (clock == Clock::wall ? cost.wall : cost.unstolen);
  });
}

}  // namespace halocline::trace
