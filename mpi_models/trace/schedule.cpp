#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include <halocline/mpi_models/trace/replay.hpp>
#include <halocline/mpi_models/trace/schedule.hpp>

namespace halocline::trace {
namespace {

using Role = Action::Role;

double unstolen_seconds(const Times& times) { return to_seconds(length_on(Clock::unstolen, times)); }

/// Whether the model gives the call's time. Others take what they took.
bool is_modelled(const Span& span) { return span.actions > 0; }

/// What all ranks' programs share.
struct Cast {
  std::shared_ptr<const Recording> recording;
  std::vector<int> seat_of_rank;
  std::vector<int> rank_in_seat{};
  std::vector<op::Group> groups{};
};

class Translator {
 public:
  Translator(const Cast& cast, int rank)
      : cast_(cast), recording_(*cast.recording), track_(recording_.tracks[rank]), rank_(rank) {
    waits_before_.push_back(0);
    polls_before_.push_back(0);
    for (Id span = 0; span < track_.spans.size(); ++span) {
      waits_before_.push_back(waits_before_.back() + (waits(span) ? 1 : 0));
      polls_before_.push_back(polls_before_.back() + (track_.spans[span].activity == Activity::wait ? 1 : 0));
    }
  }

  Program translate() && {
    Times since = track_.begin(0);
    for (Id call = 0; call < track_.spans.size(); ++call) {
      if (!is_modelled(track_.spans[call])) continue;
      seconds_ += unstolen_seconds(track_.begin(call) - std::exchange(since, track_.end(call)));
      for (const Action& action : track_.actions_of(call)) start(action, call);
      if (waits(call)) add(op::Wait{});
    }
    seconds_ += unstolen_seconds(track_.end(0) - since);
    add(op::Wait{});
    return std::move(program_);
  }

 private:
  void add(Operation operation) {
    if (const double seconds = std::exchange(seconds_, 0); seconds > 0)
      program_.emplace_back(op::Compute{std::string(seconds_kind), seconds, 0, seconds, 0});
    program_.push_back(std::move(operation));
  }

  [[nodiscard]] bool waits(Id call) const { return std::ranges::any_of(track_.actions_of(call), &Action::waits); }

  /// Up to the call that completes it, or else up to the wait at the end.
  [[nodiscard]] int outlasted(Id posted, Id completed) const {
    return (completed != none ? waits_before_[completed] : waits_before_.back()) - waits_before_[posted];
  }

  void send(const Message& message) {
    const auto [rank, posted, completed] = message.from;
    const Track& peer = recording_.tracks[message.to.rank];
    // If it was over before its receive was posted, MPI buffered it, and the program may rely on that.
    const bool one_sided = message.way == Way::one_sided;
    const bool buffered =
        !one_sided && completed != none && track_.end(completed).wall < peer.begin(message.to.posted).wall;
    const Id awaited = buffered ? none : completed;
    const bool unattended = awaited != none && awaited != posted && polls_before_[awaited] == polls_before_[posted + 1];
    add(op::Send{.peer = cast_.seat_of_rank[message.to.rank],
                 .bytes = message.bytes,
                 .transport = message.mechanism == Mechanism::window ? Transport::window : Transport::message,
                 .in_place = message.way == Way::in_place,
                 .polled = !unattended || one_sided,
                 .tag = message.lane,
                 .outlasts = outlasted(posted, awaited),
                 .synchronous = message.way == Way::synchronous || one_sided,
                 .one_sided = one_sided});
  }

  void start(const Action& action, Id call) {
    if (action.role == Role::join) join(recording_.meetings[action.subject]);
    if (action.is_meeting()) return;
    const Message& message = recording_.messages[action.subject];
    if (message.to.posted == none && message.way != Way::one_sided) return;
    if (action.role == Role::send) send(message);
    // A probe waits for the message, so it stands for the receive.
    const bool probed = message.probed != none;
    if (action.role == (probed ? Role::probe : Role::receive))
      add(op::Receive{cast_.seat_of_rank[message.from.rank], message.lane,
                      probed ? 0 : outlasted(call, message.to.completed)});
  }

  /// A rank that left before the last had come did not wait for everyone, and the program may rely on that.
  [[nodiscard]] int awaited_in(const Meeting& meeting, Id completed) const {
    if (completed == none) return op::Collective::no_one;
    const std::int64_t left = track_.end(completed).wall;
    if (left >= meeting.full) return op::Collective::everyone;
    const bool from_root = meeting.pattern == Pattern::broadcast || meeting.pattern == Pattern::scatter;
    const Side* const root = meeting.side_of(meeting.root);
    if (!from_root || root == nullptr || root->rank == rank_) return op::Collective::no_one;
    return recording_.tracks[root->rank].begin(root->posted).wall < left ? cast_.seat_of_rank[root->rank]
                                                                         : op::Collective::no_one;
  }

  void join(const Meeting& meeting) {
    const Side& own = *meeting.side_of(rank_);
    add(op::Collective{.kind = kind_of(meeting.pattern),
                       .group = cast_.groups[meeting.group],
                       .bytes = meeting.bytes,
                       .blocks = false,
                       .outlasts = outlasted(own.posted, own.completed),
                       .awaits = awaited_in(meeting, own.completed)});
  }

  const Cast& cast_;
  const Recording& recording_;
  const Track& track_;
  int rank_;
  std::vector<int> waits_before_;  // by span
  std::vector<int> polls_before_;
  double seconds_ = 0;  // of computation that is yet to be added
  Program program_;
};

double work_of(const Track& track) {
  Times work = track.length(0);
  for (Id span = 0; span < track.spans.size(); ++span) {
    if (is_modelled(track.spans[span])) work = work - track.length(span);
  }
  return unstolen_seconds(work);
}

double unmodelled_seconds(const Recording& recording) {
  Times times;
  for (const Track& track : recording.tracks) {
    for (Id span = 0; span < track.spans.size(); ++span) {
      if (is_call(track.spans[span].activity) && !is_modelled(track.spans[span])) times += track.length(span);
    }
  }
  return unstolen_seconds(times);
}

}  // namespace

op::Collective::Kind kind_of(Pattern pattern) {
  using enum op::Collective::Kind;
  // barrier, broadcast, reduce, all_reduce, scan, gather, scatter, all_gather, all_to_all, reduce_scatter
  constexpr std::array kinds{barrier, broadcast, broadcast,  all_reduce, all_reduce,
                             gather,  gather,    all_gather, all_to_all, all_gather};
  return kinds[static_cast<std::size_t>(pattern)];
}

Schedule make_schedule(const std::shared_ptr<const Recording>& recording, const std::vector<int>& seat_of_rank) {
  const auto cast = std::make_shared<Cast>(Cast{recording, seat_of_rank, seat_of_rank});
  for (int rank = 0; rank < recording->ranks(); ++rank) cast->rank_in_seat[seat_of_rank[rank]] = rank;
  for (std::vector<int> members : recording->groups) {
    for (int& member : members) member = seat_of_rank[member];
    const auto count = static_cast<int>(members.size());
    cast->groups.push_back({.count = count, .listed = std::make_shared<const std::vector<int>>(std::move(members))});
  }

  Schedule schedule{.ranks = recording->ranks(),
                    .program_of = [cast](int seat) { return Translator(*cast, cast->rank_in_seat[seat]).translate(); }};
  for (const Track& track : recording->tracks) schedule.total_work += work_of(track);
  schedule.assumptions = {fmt::format("computation takes as long as it did with {} thread(s) a rank, less stolen time "
                                      "and the recorder's own, unless "
                                      "--work-seconds scales it",
                                      recording->placement[0].threads),
                          "each rank makes the same calls in the same order, whatever arrives first"};
  if (const double share = unmodelled_seconds(*recording) / schedule.total_work; share >= 0.005) {
    schedule.assumptions.push_back(
        fmt::format("{:.0f} % of the computation is what 'analyze' lists as other calls", 100 * share));
  }
  for (const std::string& gap : recording->gaps()) schedule.assumptions.push_back("no change for " + gap);
  return schedule;
}

}  // namespace halocline::trace
