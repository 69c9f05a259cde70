// MPI's own rules: between two ranks, the messages of a communicator and tag keep their order, and so do a
// communicator's collectives.

#include <algorithm>
#include <tuple>

#include "rank_file.hpp"

namespace halocline::trace {
namespace {

using Role = Action::Role;

class Matcher {
 public:
  explicit Matcher(Recording& recording) : recording_(recording), meetings_of_(recording.groups.size()) {}

  void add_sends(int rank, const std::vector<Posting>& postings) {
    for (const auto& [transfer, posted, completed, withdrawn] : postings) {
      if (transfer.kind != Kind::send || withdrawn || transfer.peer == rank || transfer.peer == Transfer::any) continue;
      const bool by_window = transfer.way == Way::window || transfer.way == Way::in_place;
      Lane& lane = lane_of(rank, transfer.peer, transfer);
      if (transfer.way != Way::one_sided) lane.messages.push_back(static_cast<Id>(recording_.messages.size()));
      recording_.messages.push_back(
          {.from = {rank, posted, completed},
           .to = {transfer.peer},
           .group = transfer.group,
           .tag = transfer.tag,
           .lane = lane.number,
           .bytes = transfer.bytes,
           .mechanism = mechanism(rank, transfer.peer, by_window ? Transport::window : Transport::message),
           .way = transfer.way});
    }
  }

  /// After all ranks' sends.
  void add_receives(int rank, const std::vector<Posting>& postings) {
    for (const auto& [transfer, posted, completed, withdrawn] : postings) {
      const bool probes = transfer.kind == Kind::probe;
      if ((transfer.kind != Kind::receive && !probes) || withdrawn || transfer.peer == rank) continue;
      Lane& lane = lane_of(transfer.peer, rank, transfer);
      if (lane.received == lane.messages.size()) {
        if (!probes && completed != none) ++recording_.unmatched;
        continue;
      }
      Message& message = recording_.messages[lane.messages[lane.received]];
      if (probes) {
        message.probed = std::min(message.probed, posted);
      } else {
        message.to = {rank, posted, completed};
        ++lane.received;
      }
    }
  }

  void add_collectives(int rank, const std::vector<Posting>& postings) {
    std::map<Id, std::size_t> joined;  // by group
    for (const auto& [transfer, posted, completed, withdrawn] : postings) {
      if (transfer.kind != Kind::collective || recording_.groups[transfer.group].size() == 1) continue;
      std::vector<Meeting>& meetings = meetings_of_[transfer.group];
      const std::size_t turn = joined[transfer.group]++;
      if (turn == meetings.size())
        meetings.push_back({.pattern = transfer.pattern, .group = transfer.group, .root = transfer.peer});
      Meeting& meeting = meetings[turn];
      if (meeting.pattern != transfer.pattern) continue;
      meeting.sides.push_back({rank, posted, completed});
      meeting.parts.push_back(transfer.bytes);
      meeting.bytes += transfer.bytes;
      meeting.full = std::max(meeting.full, recording_.tracks[rank].begin(posted).wall);
    }
  }

  void finish() {
    for (Id group = 0; group < meetings_of_.size(); ++group) keep_whole_meetings(group);
    std::vector<std::vector<Entry>> entries(recording_.ranks());
    const auto add = [&](const Side& side, Role starts, Role ends, Id subject) {
      if (side.posted != none) entries[side.rank].emplace_back(side.posted, starts, subject);
      if (side.completed != none) entries[side.rank].emplace_back(side.completed, ends, subject);
    };
    for (Id index = 0; const Message& message : recording_.messages) {
      add(message.from, Role::send, Role::sent, index);
      add(message.to, Role::receive, Role::received, index);
      add({message.to.rank, message.probed}, Role::probe, Role::probe, index++);
      if (message.to.posted == none && message.way != Way::one_sided) ++recording_.unmatched;
    }
    for (Id index = 0; index < recording_.meetings.size(); ++index) {
      for (const Side& side : recording_.meetings[index].sides) add(side, Role::join, Role::joined, index);
    }
    for (int rank = 0; rank < recording_.ranks(); ++rank) attach(std::move(entries[rank]), recording_.tracks[rank]);
  }

 private:
  struct Lane {
    int number = 0;
    std::vector<Id> messages{};
    std::size_t received = 0;
  };
  using Entry = std::tuple<Id, Role, Id>;  // a span, and its action

  Lane& lane_of(int from, int to, const Transfer& transfer) {
    const std::tuple key(from, to, transfer.tag, transfer.group, transfer.way == Way::one_sided);
    return lanes_.try_emplace(key, Lane{static_cast<int>(lanes_.size())}).first->second;
  }

  [[nodiscard]] Mechanism mechanism(int a, int b, Transport transport) const {
    return mechanism_between(recording_.placement[a], recording_.placement[b], transport);
  }

  void keep_whole_meetings(Id group) {
    std::vector<int> ranks = recording_.groups[group];
    std::ranges::sort(ranks);
    Mechanism slowest = Mechanism::shared;
    for (const int rank : ranks) slowest = std::max(slowest, mechanism(ranks[0], rank, Transport::message));
    for (Meeting& meeting : meetings_of_[group]) {
      if (!std::ranges::equal(meeting.sides, ranks, {}, &Side::rank)) {
        ++recording_.unmatched;
        continue;
      }
      meeting.mechanism = slowest;
      meeting.bytes /= std::ssize(ranks);
      recording_.meetings.push_back(std::move(meeting));
    }
  }

  static void attach(std::vector<Entry> entries, Track& track) {
    std::ranges::sort(entries);
    track.actions.reserve(entries.size());
    for (const auto& [span, role, subject] : entries) {
      if (track.spans[span].actions++ == 0) track.spans[span].first_action = static_cast<Id>(track.actions.size());
      track.actions.push_back({role, subject});
    }
  }

  Recording& recording_;
  std::map<std::tuple<int, int, int, Id, bool>, Lane> lanes_;
  std::vector<std::vector<Meeting>> meetings_of_;  // by group
};

}  // namespace

void match(const std::vector<std::vector<Posting>>& postings, Recording& recording) {
  Matcher matcher(recording);
  for (int rank = 0; rank < recording.ranks(); ++rank) matcher.add_sends(rank, postings[rank]);
  for (int rank = 0; rank < recording.ranks(); ++rank) {
    matcher.add_receives(rank, postings[rank]);
    matcher.add_collectives(rank, postings[rank]);
  }
  matcher.finish();
}

}  // namespace halocline::trace
