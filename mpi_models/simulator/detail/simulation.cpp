#include "simulation.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include <halocline/mpi_models/error.hpp>

#include "open_meetings.hpp"
#include "period_finder.hpp"
#include "pipes.hpp"

namespace halocline::detail {
namespace {

/// Runs each rank until it blocks, and wakes it when what it waits for exists. A rank also pauses after each iteration
/// of an outermost repeat, so that the whole job can be compared with earlier iterations.
///
/// A FlowNetwork moves on only when every rank is blocked. No rank can then start a flow before the next one ends.
class Simulation {
 public:
  Simulation(const PricedSchedule& schedule, const SimulationOptions& options)
      : schedule_(schedule),
        options_(options),
        periods_(schedule),
        ranks_(schedule.ranks()),
        timelines_(ranks_.size()),
        pipes_(schedule.pipes.size()),
        meetings_(schedule.groups.size()) {
    for (std::size_t rank = 0; rank < ranks_.size(); ++rank) ranks_[rank].next = schedule.first_step[rank];
  }

  Simulated run() {
    while (resume_paused() || end_flows()) {
      while (!ready_.empty()) {
        const int rank = ready_.back();
        ready_.pop_back();
        advance(rank);
      }
      if (options_.extrapolate && !open_meetings_.ever_used()) skip_periods();
    }
    if (const auto stuck = std::ranges::find(ranks_, State::blocked, &Rank::state); stuck != ranks_.end())
      throw Error(fmt::format("the schedule deadlocks: rank {} waits for ever", stuck - ranks_.begin()));
    if (unmatched_ > 0) throw Error("the schedule ends with messages that no rank has waited for");

    // Several ranks often end together; the one that waits least is the one that holds up the others.
    const double end = std::ranges::max(timelines_, {}, &Timeline::now).now;
    const auto slowest = std::ranges::min_element(timelines_, {}, [&](const Timeline& timeline) {
      return std::pair(timeline.now < end * (1 - 1e-12), timeline.split.waiting);
    });
    Simulated simulated{*slowest, periods_.approximated(), link_seconds_};
    simulated.slowest_rank = static_cast<int>(slowest - timelines_.begin());
    for (const Timeline& timeline : timelines_) {
      for (const Mechanism mechanism : all_mechanisms)
        simulated.most_transfer[mechanism] =
            std::max(simulated.most_transfer[mechanism], timeline.split.transfer[mechanism]);
    }
    return simulated;
  }

 private:
  enum class State : std::uint8_t { running, blocked, paused, done };

  /// What one wait completes.
  struct Due {
    std::vector<Arrival> arrivals;
    std::vector<std::pair<double, int>> collectives;  // their starts and costs
    int missing = 0;        // receives, rendezvous sends and collectives whose other end has yet to be posted
    int long_sends = 0;     // rendezvous sends
    Arrival last_to_leave;  // of those

    void put_forward(double seconds) {
      for (Arrival& arrival : arrivals) arrival.sent += seconds;
      last_to_leave.sent += seconds;
    }
  };

  struct Rank {
    State state = State::paused;
    std::uint32_t waits = 0;  // that it has passed
    std::size_t next = 0;
    std::vector<std::int64_t> iterations_left;  // of each open repeat, outermost first
    Due due;                                    // at its next wait
  };

  struct InFlow {
    int pipe = 0;
    std::optional<double> end;
    std::optional<Arrival> matched;  // once it has met its receive
  };

  struct Meeting {
    int present = 0;
    double latest = 0;
  };

  Due& due_at(int rank, std::uint32_t wait) {
    return wait == ranks_[rank].waits ? ranks_[rank].due : due_later_[{rank, wait}];
  }

  /// For the send, receive or join in hand.
  std::uint32_t completing_wait(int rank) { return ranks_[rank].waits + std::exchange(outlasted_, 0); }

  void wake(int rank) {
    ranks_[rank].state = State::running;
    ready_.push_back(rank);
  }

  bool resume_paused() {
    for (int rank = static_cast<int>(ranks_.size()) - 1; rank >= 0; --rank) {
      if (ranks_[rank].state == State::paused) wake(rank);
    }
    return !ready_.empty();
  }

  void advance(int rank) {
    Rank& self = ranks_[rank];
    while (self.state == State::running && self.next < schedule_.first_step[rank + 1]) {
      std::visit([&](const auto& step) { perform(rank, step); }, schedule_.steps[self.next++]);
    }
    if (self.state == State::running) self.state = State::done;
  }

  void perform(int rank, const step::Compute& compute) { timelines_[rank].compute(compute.seconds); }

  void perform(int, const step::Outlast& outlast) { outlasted_ = outlast.waits; }

  void perform(int rank, const step::Send& send) {
    const double now = timelines_[rank].now;
    Arrival message = timelines_[rank].send(schedule_.prices[send.price]);
    message.senders_wait = completing_wait(rank);
    if (message.price->mechanism == Mechanism::network) link_seconds_ += message.price->link_seconds();
    if (!message.price->rendezvous) start_flow(send.pipe, now, message);
    if (message.price->rendezvous) {
      Due& due = due_at(rank, message.senders_wait);
      ++due.missing;
      ++due.long_sends;
      ++unfinished_sends_;
    }
    if (schedule_.pipes[send.pipe].one_sided) return meet(send.pipe, message, {.sent = now});
    ++unmatched_;
    if (const auto receive = pipes_.match(send.pipe, message)) meet(send.pipe, message, *receive);
  }

  void perform(int rank, const step::Receive& receive) {
    const Pipes::Posting posting{.sent = timelines_[rank].now, .receivers_wait = completing_wait(rank)};
    ++unmatched_;
    ++due_at(rank, posting.receivers_wait).missing;
    if (const auto message = pipes_.match(receive.pipe, posting)) meet(receive.pipe, *message, posting);
  }

  void start_flow(int pipe, double start, Arrival& message) {
    if (options_.network == nullptr || message.price->mechanism != Mechanism::network) return;
    message.sent = start;
    message.flow = options_.network->add(schedule_.pipes[pipe].from, schedule_.pipes[pipe].to, start, *message.price);
    flows_.push_back({.pipe = pipe});
  }

  /// Returns whether any was under way.
  bool end_flows() {
    if (options_.network == nullptr) return false;
    const std::vector<int>& ended = options_.network->advance();
    for (const int number : ended) {
      InFlow& flow = flows_[number];
      flow.end = options_.network->now();
      if (flow.matched) deliver(flow.pipe, *flow.matched);
    }
    return !ended.empty();
  }

  void meet(int pipe, Arrival message, const Pipes::Posting& receive) {
    message.receivers_wait = receive.receivers_wait;
    if (message.price->rendezvous) {
      message.sent = std::max(message.sent, receive.sent);
      start_flow(pipe, message.sent, message);
    }
    if (message.flow == Arrival::no_flow || flows_[message.flow].end) return deliver(pipe, message);
    flows_[message.flow].matched = message;
  }

  void deliver(int pipe, Arrival message) {
    const auto [from, to, one_sided] = schedule_.pipes[pipe];
    if (message.flow != Arrival::no_flow) message.flow_end = flows_[message.flow].end.value_or(0);
    if (message.price->rendezvous) {
      Due& due = due_at(from, message.senders_wait);
      Arrival& last = due.last_to_leave;
      if (last.price == nullptr || message.end_if_unqueued() > last.end_if_unqueued()) last = message;
      found_match(from, due);
    }
    if (one_sided) return;
    Due& due = due_at(to, message.receivers_wait);
    if (due.arrivals.capacity() == 0) due.arrivals.reserve(due.missing);
    due.arrivals.push_back(message);
    found_match(to, due);
  }

  void found_match(int rank, Due& due) {
    Rank& self = ranks_[rank];
    --due.missing;
    if (self.due.missing > 0 || self.state != State::blocked) return;
    if (!std::holds_alternative<step::Wait>(schedule_.steps[self.next - 1])) return;
    --self.next;
    wake(rank);
  }

  void perform(int rank, const step::Wait&) {
    Rank& self = ranks_[rank];
    Due& due = self.due;
    if (due.missing > 0) {
      self.state = State::blocked;
      return;
    }
    timelines_[rank].receive(due.arrivals);
    unmatched_ -= 2 * std::ssize(due.arrivals);
    due.arrivals.clear();
    unfinished_sends_ -= std::exchange(due.long_sends, 0);
    if (const Arrival last = std::exchange(due.last_to_leave, {}); last.price != nullptr)
      timelines_[rank].transfer(last.price->mechanism, last.sent, last.end_if_unqueued());
    for (const auto& [start, cost] : due.collectives) {
      const auto [mechanism, seconds] = schedule_.collective_costs[cost];
      timelines_[rank].transfer(mechanism, start, start + seconds);
    }
    due.collectives.clear();
    if (auto later = due_later_.extract({rank, ++self.waits})) due = std::move(later.mapped());
  }

  void perform(int rank, const step::Collective& collective) {
    const op::Group& group = schedule_.groups[collective.group];
    Meeting& meeting = meetings_[collective.group];
    meeting.latest = std::max(meeting.latest, timelines_[rank].now);
    if (++meeting.present < group.count) {
      ranks_[rank].state = State::blocked;
      return;
    }
    const auto [mechanism, seconds] = schedule_.collective_costs[collective.cost];
    for (int i = 0; i < group.count; ++i) {
      const int member = group.rank_of(i);
      timelines_[member].transfer(mechanism, meeting.latest, meeting.latest + seconds);
      if (member != rank) wake(member);
    }
    meeting = {};
  }

  void perform(int rank, const step::Join& join) {
    const OpenMeetings::Waiter own{rank, completing_wait(rank), join.cost};
    if (join.awaits != op::Collective::no_one) ++due_at(rank, own.wait).missing;
    open_meetings_.join(own, join, schedule_.groups[join.group].count, timelines_[rank].now,
                        [this](const OpenMeetings::Waiter& waiter, double start) {
                          Due& due = due_at(waiter.rank, waiter.wait);
                          due.collectives.emplace_back(start, waiter.cost);
                          found_match(waiter.rank, due);
                        });
  }

  void perform(int rank, const step::Begin& begin) {
    ranks_[rank].iterations_left.push_back(std::min(begin.count, options_.max_iterations));
  }

  void perform(int rank, const step::End& end) {
    Rank& self = ranks_[rank];
    const bool outermost = self.iterations_left.size() == 1;
    if (--self.iterations_left.back() > 0) {
      self.next = end.body;
      if (outermost && options_.network == nullptr) self.state = State::paused;
    } else {
      self.iterations_left.pop_back();
      if (outermost) periods_.forget();
    }
  }

  void skip_periods() {
    if (std::ranges::count(ranks_, State::blocked, &Rank::state) > 0) return periods_.forget();
    std::int64_t most = std::numeric_limits<std::int64_t>::max();
    for (const Rank& rank : ranks_) {
      if (rank.state == State::paused) most = std::min(most, rank.iterations_left.front() - 1);
    }
    if (most == std::numeric_limits<std::int64_t>::max()) return;
    const auto [iterations, seconds] = periods_.skip(timelines_, most, unmatched_ + unfinished_sends_);
    if (iterations == 0) return;
    pipes_.put_forward(seconds);
    for (Rank& rank : ranks_) {
      if (rank.state == State::paused) rank.iterations_left.front() -= iterations;
      rank.due.put_forward(seconds);
    }
    for (auto& later : due_later_) later.second.put_forward(seconds);
  }

  const PricedSchedule& schedule_;
  SimulationOptions options_;
  PeriodFinder periods_;
  std::vector<Rank> ranks_;
  std::map<std::pair<int, std::uint32_t>, Due> due_later_;  // by rank and wait
  int outlasted_ = 0;
  std::vector<Timeline> timelines_;
  Pipes pipes_;
  std::vector<Meeting> meetings_;
  OpenMeetings open_meetings_;
  std::vector<InFlow> flows_;
  double link_seconds_ = 0;
  std::vector<int> ready_;
  std::int64_t unmatched_ = 0;         // sends and receives that no wait has completed
  std::int64_t unfinished_sends_ = 0;  // rendezvous sends that their senders have yet to wait for
};

}  // namespace

Simulated run_simulation(const PricedSchedule& schedule, const SimulationOptions& options) {
  return Simulation(schedule, options).run();
}

}  // namespace halocline::detail
