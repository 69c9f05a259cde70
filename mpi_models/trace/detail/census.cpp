#include "census.hpp"

#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include <halocline/mpi_models/trace/replay.hpp>
#include <halocline/mpi_models/trace/schedule.hpp>

namespace halocline::trace {
namespace {

using Form = PatternKey::Form;
using Ids = std::vector<Id>;

/// So much of a pattern's pairs must have messages for it to count as whole.
constexpr double whole_share = 0.8;

class Counter {
 public:
  Counter(const Recording& recording, const Decomposition& grid, const std::optional<MainLoop>& loop,
          Neighbours neighbours)
      : recording_(recording),
        loop_(loop),
        has_grid_(neighbours == Neighbours::of_the_grid),
        clock_(shares_cores(recording) ? Clock::processor : Clock::unstolen),
        census_{grid},
        tally_of_(recording.messages.size()) {
    if (!loop) return;
    census_.steps = static_cast<double>(loop->steps);
    begin_ = recording.tracks[loop->rank].begin(loop->first).wall;
    end_ = recording.tracks[loop->rank].end(loop->last).wall;
  }

  Census count() && {
    count_messages();
    count_meetings();
    for (const Track& track : recording_.tracks) follow(track);
    time_slowest();
    for (auto& [key, tally] : census_.tallies) {
      std::ranges::sort(tally.sizes);
      tally.members /= static_cast<double>(tally.sizes.size());
      tally.each_time = each_time(key, tally.members);
    }
    return std::move(census_);
  }

 private:
  /// The pairs of ranks that some messages go between.
  struct Pairs {
    std::set<std::pair<int, int>> used;
    std::set<int> senders;
    Axes axes = 0;
    std::array<double, axes_end> bytes{};  // by the axes crossed
    std::array<double, axes_end> count{};
  };

  [[nodiscard]] double ranks() const { return recording_.ranks(); }
  [[nodiscard]] bool in_loop(std::int64_t wall) const { return wall >= begin_ && wall <= end_; }

  [[nodiscard]] double each_time(const PatternKey& key, double members) const {
    switch (key.form) {
      case Form::neighbours:
        return links_across(key.axes, census_.grid);
      case Form::all_pairs:
        return ranks() * (members - 1);
      case Form::star:
        return ranks() - 1;
      case Form::scattered:
        return ranks();
      default:
        return ranks() / members;
    }
  }

  /// Ranks pass a loop's ends at different times, so things that are alike go to one side together.
  template <class Time>
  [[nodiscard]] bool is_once(const Ids& alike, const Time& time_of) const {
    return 10 * std::ranges::count_if(alike, [&](Id id) { return in_loop(time_of(id)); }) <= std::ssize(alike);
  }

  [[nodiscard]] Pairs pairs_of(const Ids& messages) const {
    Pairs pairs;
    for (const Id id : messages) {
      const Message& message = recording_.messages[id];
      const Axes axes = relation_of(census_.grid, message.from.rank, message.to.rank).axes;
      if (pairs.used.emplace(message.from.rank, message.to.rank).second) pairs.senders.insert(message.from.rank);
      pairs.axes |= axes;
      pairs.bytes[axes] += static_cast<double>(message.bytes);
      ++pairs.count[axes];
    }
    return pairs;
  }

  /// On a narrow grid all ranks are neighbours, but a halo's corners are smaller than its faces.
  static bool is_even(const Pairs& pairs) {
    double least = HUGE_VAL;
    double most = 0;
    for (Axes axes = 1; axes < axes_end; ++axes) {
      if (pairs.count[axes] == 0) continue;
      least = std::min(least, pairs.bytes[axes] / pairs.count[axes]);
      most = std::max(most, pairs.bytes[axes] / pairs.count[axes]);
    }
    return most <= 2 * least;
  }

  [[nodiscard]] Axes place_of(Axes filled, double members) const {
    return members == ranks() ? 0 : filled != 0 ? filled : PatternKey::other_groups;
  }

  /// Returns whether each rank sends to all others of its line, plane or communicator, and they were counted so.
  bool count_if_all_pairs(const Ids& messages, const Pairs& pairs) {
    const Message& first = recording_.messages[messages[0]];
    const std::string& call = recording_.names[recording_.tracks[first.from.rank].spans[first.from.posted].name];
    const bool named = call.find("lltoall") != std::string::npos && call.find("eighbor") == std::string::npos;
    const auto lined = static_cast<double>(blocks_along(pairs.axes, census_.grid.blocks()));
    const double members = std::min(lined, static_cast<double>(recording_.groups[first.group].size()));
    const double all = std::max(static_cast<double>(pairs.senders.size()), members) * (members - 1);
    if (static_cast<double>(pairs.used.size()) < whole_share * all || !(named || (members > 3 && is_even(pairs))))
      return false;
    const bool once = sent_once(messages);
    for (const Id id : messages)
      add(id,
          {once, Form::all_pairs, op::Collective::Kind::all_to_all,
           place_of(members == lined ? pairs.axes : 0, members)},
          members);
    return true;
  }

  [[nodiscard]] bool sent_once(const Ids& messages) const {
    return is_once(messages, [&](Id id) {
      const Side& from = recording_.messages[id].from;
      return recording_.tracks[from.rank].begin(from.posted).wall;
    });
  }

  [[nodiscard]] bool is_star(const Pairs& pairs) const {
    const auto all_touch = [&](int rank) {
      return std::ranges::all_of(pairs.used,
                                 [&](const auto& pair) { return pair.first == rank || pair.second == rank; });
    };
    return ranks() > 3 && static_cast<double>(pairs.used.size()) >= whole_share * (ranks() - 1) &&
           (all_touch(pairs.used.begin()->first) || all_touch(pairs.used.begin()->second));
  }

  void count_stream(const Ids& messages) {
    const Pairs pairs = pairs_of(messages);
    if (count_if_all_pairs(messages, pairs)) return;
    const bool once = sent_once(messages);
    const bool star = is_star(pairs);
    for (const Id id : messages) {
      const auto [axes, near] =
          relation_of(census_.grid, recording_.messages[id].from.rank, recording_.messages[id].to.rank);
      add(id,
          star                ? PatternKey{once, Form::star, op::Collective::Kind::gather}
          : near && has_grid_ ? PatternKey{once, Form::neighbours, {}, axes}
                              : PatternKey{once, Form::scattered},
          ranks());
    }
  }

  void add(Id id, const PatternKey& key, double members) {
    const Message& message = recording_.messages[id];
    Tally& tally = census_.tallies[key];
    tally.sizes.push_back(message.bytes);
    tally.members += members;
    const int apart = std::abs(message.from.rank - message.to.rank);
    tally.distance += static_cast<double>(message.bytes) * std::min(apart, recording_.ranks() - apart);
    tally_of_[id] = &tally;
  }

  /// One call on one communicator may serve several patterns, which their tags then tell apart. But an all-to-all may
  /// also have a tag for each pair or round.
  void count_messages() {
    std::map<std::pair<Id, Id>, Ids> channels;
    for (Id id = 0; const Message& message : recording_.messages)
      channels[{message.group, recording_.tracks[message.from.rank].spans[message.from.posted].name}].push_back(id++);
    for (const auto& [channel, messages] : channels) {
      std::map<int, Ids> streams;
      for (const Id id : messages) streams[recording_.messages[id].tag].push_back(id);
      const Pairs pairs = pairs_of(messages);
      std::size_t tagged_pairs = 0;
      for (const auto& [tag, stream] : streams) tagged_pairs += pairs_of(stream).used.size();
      const bool tags_vary = 2 * streams.size() >= pairs.used.size() || tagged_pairs == pairs.used.size();
      if (streams.size() > 1 && tags_vary && count_if_all_pairs(messages, pairs)) continue;
      for (const auto& [tag, stream] : streams) count_stream(stream);
    }
  }

  void count_meetings() {
    std::map<std::tuple<Id, Pattern, std::int64_t>, Ids> streams;
    for (Id id = 0; const Meeting& meeting : recording_.meetings)
      streams[{meeting.group, meeting.pattern, meeting.bytes}].push_back(id++);
    for (const auto& [stream, meetings] : streams) {
      const auto& [group, pattern, bytes] = stream;
      const auto members = static_cast<double>(recording_.groups[group].size());
      Tally& tally =
          census_.tallies[{is_once(meetings, [&](Id id) { return recording_.meetings[id].full; }), Form::collective,
                           kind_of(pattern), place_of(axes_filled(census_.grid, recording_.groups[group]), members)}];
      tally.sizes.insert(tally.sizes.end(), meetings.size(), bytes);
      tally.members += members * static_cast<double>(meetings.size());
    }
  }

  /// Its work, and the rounds of its messages.
  void follow(const Track& track) {
    const double threads = recording_.placement[0].threads;
    std::vector<Tally*> round;
    double since_sending = 0;
    Times since = track.begin(0);
    const auto work_until = [&](const Times& now) {
      const double seconds = threads * to_seconds(length_on(clock_, now - since));
      (in_loop(since.wall) && in_loop(now.wall) ? census_.loop : census_.once).mean += seconds / ranks();
      since_sending += seconds;
    };
    for (Id span = 0; span < track.spans.size(); ++span) {
      if (track.spans[span].actions == 0) continue;
      work_until(track.begin(span));
      since = track.end(span);
      for (const auto& [role, subject] : track.actions_of(span)) {
        if (role == Action::Role::send) {
          round.push_back(tally_of_[subject]);
          since_sending = 0;
        }
        const bool ends = role == Action::Role::received || role == Action::Role::joined;
        for (std::size_t i = 0; ends && i < round.size(); ++i) {
          round[i]->rounds += 1 / static_cast<double>(round.size());
          if (role == Action::Role::received) round[i]->overlapped += since_sending / static_cast<double>(round.size());
        }
        if (ends) round.clear();
      }
    }
    work_until(track.end(0));
    census_.memory_bytes += track.memory_bytes / ranks();
  }

  void time_slowest() {
    const std::vector<Carrier> all(all_mechanisms.begin(), all_mechanisms.end());
    const Timeline ideal = Replay(recording_).play(clock_, all, Start::together);
    const double threads = recording_.placement[0].threads;
    census_.loop.slowest = threads * to_seconds(end_of(ideal));
    if (!loop_) return;
    const Track& track = recording_.tracks[loop_->rank];
    const std::vector<std::int64_t>& times = ideal[loop_->rank];
    const double looping =
        threads * to_seconds(times[track.spans[loop_->last].leave] - times[track.spans[loop_->first].enter]);
    census_.once.slowest = std::exchange(census_.loop.slowest, looping) - looping;
  }

  const Recording& recording_;
  std::optional<MainLoop> loop_;
  bool has_grid_;
  std::int64_t begin_ = 0;  // of the loop, on the wall clock
  std::int64_t end_ = std::numeric_limits<std::int64_t>::max();
  Clock clock_;
  Census census_;
  std::vector<Tally*> tally_of_;  // by message
};

}  // namespace

bool shares_cores(const Recording& recording) {
  std::int64_t wall = 0;
  std::int64_t stolen = 0;
  for (const Track& track : recording.tracks) {
    wall += track.length(0).wall;
    stolen += track.length(0).stolen - track.overhead;
  }
  return 4 * stolen > wall;
}

Census take_census(const Recording& recording, const Decomposition& grid, const std::optional<MainLoop>& loop,
                   Neighbours neighbours) {
  return Counter(recording, grid, loop, neighbours).count();
}

double irregular_share_of(const Census& census) {
  std::array<double, 2> counts{};
  std::array<double, 2> bytes{};
  for (const auto& [key, tally] : census.tallies) {
    if (key.form == Form::collective) continue;
    const std::size_t irregular = key.form == Form::scattered ? 1 : 0;
    counts[irregular] += static_cast<double>(tally.sizes.size());
    bytes[irregular] += static_cast<double>(std::reduce(tally.sizes.begin(), tally.sizes.end()));
  }
  return std::max(counts[1] / std::max(counts[0] + counts[1], 1.0), bytes[1] / std::max(bytes[0] + bytes[1], 1.0));
}

void settle_short_lines(std::span<Census> censuses) {
  for (int axis = 0; axis < max_dimensions; ++axis) {
    const PatternKey exchange{false, Form::neighbours, {}, 1U << axis};
    const PatternKey transpose{false, Form::all_pairs, op::Collective::Kind::all_to_all, 1U << axis};
    const auto in_long_line = [&](const PatternKey& key) {
      return std::ranges::any_of(censuses, [&](const Census& census) {
        return census.grid.blocks()[axis] > 3 && census.tallies.contains(key);
      });
    };
    if (!in_long_line(transpose) || in_long_line(exchange)) continue;
    for (Census& census : censuses) {
      if (census.tallies.contains(transpose) || !census.tallies.contains(exchange)) continue;
      Tally& tally = census.tallies[transpose] = std::move(census.tallies.extract(exchange).mapped());
      tally.members = static_cast<double>(census.grid.blocks()[axis]);
      tally.each_time = census.grid.ranks() * (tally.members - 1);
    }
  }
}

}  // namespace halocline::trace
