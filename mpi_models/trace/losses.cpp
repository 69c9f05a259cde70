#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>

#include <halocline/mpi_models/trace/losses.hpp>

namespace halocline::trace {
namespace {

using Cause = Loss::Cause;

/// A stretch of work is serial if no other rank works during this much of it.
constexpr double serial_share = 0.98;
/// A task or kernel is named if it has this much of its rank's blame.
constexpr double notable_share = 1.0 / 3;

/// Work between two calls that may wait, by its first and last mark.
struct Stretch {
  Id first = 0;
  Id last = 0;
};

/// On a timeline without communication only waits take time, so a stretch is unbroken work.
std::vector<Stretch> stretches_of(const Track& track) {
  std::vector<Stretch> stretches{{}};
  for (Id span = 0; span < track.spans.size(); ++span) {
    if (std::ranges::none_of(track.actions_of(span), &Action::waits)) continue;
    stretches.back().last = track.spans[span].enter;
    stretches.push_back({track.spans[span].leave});
  }
  stretches.back().last = track.spans[0].leave;
  return stretches;
}

/// How many ranks work at each moment. Those that do share the blame for those that idle.
class Occupancy {
 public:
  struct Sums {
    double blame = 0;  ///< On one rank that works throughout.
    double alone = 0;  ///< The time in which only one works.
  };

  Occupancy(const Recording& recording, const Timeline& timeline) : ranks_(recording.ranks()) {
    for (int rank = 0; rank < ranks_; ++rank) {
      for (const auto [first, last] : stretches_of(recording.tracks[rank])) {
        steps_.push_back({timeline[rank][first], 1});
        steps_.push_back({timeline[rank][last], -1});
      }
    }
    std::ranges::sort(steps_, {}, &Step::time);
    for (std::size_t i = 1; i < steps_.size(); ++i) {
      steps_[i].working += steps_[i - 1].working;
      steps_[i].sums = after(steps_[i - 1], steps_[i].time);
    }
  }

  [[nodiscard]] Sums between(std::int64_t from, std::int64_t to) const {
    const Sums before = until(from);
    const Sums all = until(to);
    return {all.blame - before.blame, all.alone - before.alone};
  }

 private:
  struct Step {
    std::int64_t time = 0;
    int working = 0;
    Sums sums{};
  };

  [[nodiscard]] Sums after(const Step& step, std::int64_t time) const {
    if (step.working <= 0) return step.sums;
    const double seconds = to_seconds(time - step.time);
    return {step.sums.blame + seconds * (ranks_ - step.working) / step.working,
            step.sums.alone + (step.working == 1 ? seconds : 0)};
  }

  [[nodiscard]] Sums until(std::int64_t time) const {
    return after(*std::prev(std::ranges::upper_bound(steps_, time, {}, &Step::time)), time);
  }

  int ranks_;
  std::vector<Step> steps_;
};

/// Seconds by rank, and by task or label within a rank.
class Blame {
 public:
  explicit Blame(const Recording& recording) : recording_(recording), by_rank_(recording.ranks()) {}

  void add(int rank, double seconds) { by_rank_[rank] += seconds; }

  void add_part(int rank, Id span, double seconds) {
    const Span& part = recording_.tracks[rank].spans[span];
    parts_.try_emplace({rank, part.activity, part.name}, 0, span).first->second.first += seconds;
  }

  [[nodiscard]] double total() const { return std::reduce(by_rank_.begin(), by_rank_.end()); }

  [[nodiscard]] Loss on(Loss loss) const {
    if (loss.seconds <= 0 || total() <= 0) return loss;
    loss.rank = static_cast<int>(std::ranges::max_element(by_rank_) - by_rank_.begin());
    double most = notable_share * by_rank_[loss.rank];
    for (const auto& [key, part] : parts_) {
      if (std::get<0>(key) == loss.rank && part.first > most) std::tie(most, loss.span) = part;
    }
    return loss;
  }

 private:
  const Recording& recording_;
  std::vector<double> by_rank_;
  std::map<std::tuple<int, Activity, Id>, std::pair<double, Id>> parts_;  // with a span of each
};

struct Idling {
  Blame imbalance;
  Blame serial;
  double work_seconds = 0;
  double stolen_from_work = 0;
};

void add_stretch(const Track& track, int rank, Stretch stretch, const std::vector<std::int64_t>& times,
                 const Occupancy& occupancy, Idling& idling) {
  const auto marks = std::span(track.marks).subspan(stretch.first, stretch.last - stretch.first + 1);
  const auto in_task = [&](const Mark& mark) {
    return track.spans[mark.span].in_task || track.spans[mark.span].activity == Activity::task;
  };
  const double seconds = to_seconds(times[stretch.last] - times[stretch.first]);
  const auto [blamed, alone] = occupancy.between(times[stretch.first], times[stretch.last]);
  const bool serial = alone >= serial_share * seconds && std::ranges::none_of(marks, in_task);
  Blame& blame = serial ? idling.serial : idling.imbalance;
  blame.add(rank, blamed);
  idling.work_seconds += seconds;
  for (const Mark& mark : marks) {
    const Span& span = track.spans[mark.span];
    const bool bare_region = span.activity == Activity::region && span.leave == span.enter + 1;  // as round a BLAS
    const bool named =
        span.activity == Activity::task || ((span.activity == Activity::kernel || bare_region) && !span.in_task);
    if (named && !mark.enters)
      blame.add_part(rank, mark.span, occupancy.between(times[span.enter], times[span.leave]).blame);
  }
}

Idling find_idling(const Recording& recording, const Timeline& ideal) {
  const Occupancy occupancy(recording, ideal);
  Idling idling{Blame(recording), Blame(recording)};
  for (int rank = 0; rank < recording.ranks(); ++rank) {
    const Track& track = recording.tracks[rank];
    for (const Stretch stretch : stretches_of(track)) add_stretch(track, rank, stretch, ideal[rank], occupancy, idling);
    idling.stolen_from_work += to_seconds(track.length(0).stolen);
    for (Id span = 0; span < track.spans.size(); ++span) {
      if (is_call(track.spans[span].activity)) idling.stolen_from_work -= to_seconds(track.length(span).stolen);
    }
  }
  return idling;
}

/// For each carrier in use, the pair of ranks, or else the rank and the kind of call, that spent most time on it.
std::map<Carrier, Loss> find_carriers(const Recording& recording, const Replay& replay) {
  std::map<std::tuple<Carrier, int, int, Id>, Loss> spent;
  for (int rank = 0; rank < recording.ranks(); ++rank) {
    const Track& track = recording.tracks[rank];
    for (Id span = 0; span < track.spans.size(); ++span) {
      if (!is_call(track.spans[span].activity)) continue;
      const Replay::Cost& cost = replay.cost(rank, span);
      const bool paired = cost.peer >= 0;
      const Loss culprit{.cause = Cause::communication,
                         .carrier = cost.carrier,
                         .rank = paired ? std::min(rank, cost.peer) : rank,
                         .peer = paired ? std::max(rank, cost.peer) : -1,
                         .span = paired ? none : span};
      const std::tuple key(cost.carrier, culprit.rank, culprit.peer, paired ? none : track.spans[span].name);
      spent.try_emplace(key, culprit).first->second.seconds += to_seconds(cost.unstolen);
    }
  }
  std::map<Carrier, Loss> worst;
  for (const auto& [key, loss] : spent) {
    Loss& known = worst.try_emplace(loss.carrier, loss).first->second;
    if (loss.seconds > known.seconds) known = loss;
  }
  return worst;
}

}  // namespace

std::string_view Loss::name() const {
  constexpr std::array names{"imbalance", "serial", "stolen", "recorder", "other"};
  return carrier ? name_of(*carrier) : names[static_cast<std::size_t>(cause)];
}

Account account_for(const Recording& recording) {
  const Replay replay(recording);
  const double ranks = recording.ranks();
  Account account{.wall_seconds = to_seconds(end_of(replay.play(Clock::wall))),
                  .processor_seconds = to_seconds(end_of(replay.play(Clock::processor)))};

  // Each cause is taken away in turn, and costs what the run then gains.
  Timeline timeline = replay.play(Clock::unstolen);
  account.unstolen_seconds = to_seconds(end_of(timeline));
  const auto length = [&] { return ranks * to_seconds(end_of(timeline)); };
  const double gain_without_theft = ranks * account.wall_seconds - length();
  const std::map<Carrier, Loss> carriers = find_carriers(recording, replay);
  std::vector<Carrier> free;
  for (auto carrier = carriers.rbegin(); carrier != carriers.rend(); ++carrier) {
    const double before = length();
    free.push_back(carrier->first);
    timeline = replay.play(Clock::unstolen, free);
    account.losses.emplace_back(carrier->second).seconds = before - length();
  }

  const Idling idling = find_idling(recording, timeline);
  account.work_seconds = idling.work_seconds;
  const double serial = idling.serial.total();
  const double uneven = std::max(length() - idling.work_seconds - serial, 0.0);
  // A farm gives fewer tasks to a rank that is robbed. Without the theft that rank would idle, but not from imbalance.
  const double hidden_theft = std::clamp(idling.stolen_from_work - gain_without_theft, 0.0, uneven);
  Blame robbed(recording);
  for (int rank = 0; const Track& track : recording.tracks) {
    robbed.add(rank++, to_seconds(track.length(0).stolen - track.overhead));
    account.overhead_seconds += to_seconds(track.overhead);
  }
  double theft = gain_without_theft + hidden_theft;
  if (account.overhead_seconds > 0) {
    const double own = theft * account.overhead_seconds / (account.overhead_seconds + robbed.total());
    account.losses.push_back({Cause::recorder, own});
    theft -= own;
  }
  account.losses.push_back(idling.imbalance.on({Cause::imbalance, uneven - hidden_theft}));
  account.losses.push_back(idling.serial.on({Cause::serial, serial}));
  account.losses.push_back(robbed.on({Cause::stolen, theft}));
  std::ranges::sort(account.losses, {}, [](const Loss& loss) { return std::pair(-loss.seconds, loss.name()); });
  return account;
}

}  // namespace halocline::trace
