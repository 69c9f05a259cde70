#include "priced_schedule.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include <halocline/base/pages.hpp>
#include <halocline/mpi_models/error.hpp>

#include "link_sharing.hpp"

namespace halocline::detail {
namespace {

/// The index in `table` of what `key` stands for, which `make` gives the first time.
template <class Key, class Value, class Make>
int index_of(const Key& key, std::map<Key, int>& known, std::vector<Value>& table, const Make& make) {
  if (const auto found = known.find(key); found != known.end()) return found->second;
  table.push_back(make());
  return known[key] = static_cast<int>(table.size()) - 1;
}

constexpr int sampled_ranks = 4096;

/// For what all ranks will add, if they are like the first. A large job would otherwise spend much of its time on
/// moving its tables and on page faults.
template <class T>
void make_room(std::vector<T>& table, int ranks) {
  constexpr std::size_t most_bytes = std::size_t{1} << 28;  // the first ranks may be unlike the rest
  table.reserve(std::min(table.size() * (ranks / sampled_ranks + 1) * 3 / 2, most_bytes / sizeof(T)));
  prefer_huge_pages(table.data(), table.capacity() * sizeof(T));
}

class Builder {
 public:
  Builder(const Schedule& schedule, Pricer& pricer) : pricer_(pricer), pipes_to_(schedule.ranks) {
    for (rank_ = 0; rank_ < schedule.ranks; ++rank_) {
      round_ = 0;
      add(schedule.program_of(rank_));
      end_round();
      priced_.first_step.push_back(priced_.steps.size());
      if (rank_ == sampled_ranks) {
        make_room(priced_.steps, schedule.ranks);
        make_room(priced_.pipes, schedule.ranks);
        make_room(flows_, schedule.ranks);
      }
    }
    add_delays();
  }

  PricedSchedule take() { return std::move(priced_); }

 private:
  struct Unpriced {
    std::size_t step;
    int peer;
    Mechanism mechanism;
    std::int64_t bytes;
    std::uint64_t times;
    bool synchronous;
  };

  void add(const Program& program) {
    for (const Operation& operation : program) {
      std::visit([&](const auto& op) { append(op); }, operation);
    }
    catch_up();
  }

  void append_compute(double seconds) {
    if (seconds == 0) return;
    const bool first = priced_.steps.size() == priced_.first_step.back();
    if (auto* const previous = first ? nullptr : std::get_if<step::Compute>(&priced_.steps.back())) {
      previous->seconds += seconds;
    } else {
      priced_.steps.emplace_back(step::Compute{seconds});
    }
  }

  /// Computation during which a message stands still counts as if it came after the wait.
  void append(const op::Compute& compute) {
    const double seconds = pricer_.compute(rank_, compute, static_cast<double>(times_));
    append_compute(seconds * overlapping_share_);
    put_off_seconds_ += seconds * (1 - overlapping_share_);
  }

  void catch_up() { append_compute(std::exchange(put_off_seconds_, 0)); }

  void outlast(int waits) {
    if (waits > 0) priced_.steps.emplace_back(step::Outlast{waits});
  }

  void append(const op::Send& send) {
    const int index = pipe(rank_, send.peer, send.tag);
    outlast(send.outlasts);
    const Mechanism mechanism = pricer_.mechanism(rank_, send);
    priced_.traffic[mechanism] += {.messages = times_, .bytes = times_ * static_cast<std::uint64_t>(send.bytes)};
    if (!send.polled)
      overlapping_share_ = std::min(overlapping_share_, pricer_.unattended_share(mechanism, send.bytes));
    unpriced_.push_back(
        {priced_.steps.size(), send.peer, mechanism, priced_bytes(send, mechanism), times_, send.synchronous});
    priced_.steps.emplace_back(step::Send{.pipe = index, .price = 0});
  }

  void append(const op::Receive& receive) {
    outlast(receive.outlasts);
    priced_.steps.emplace_back(step::Receive{pipe(receive.peer, rank_, receive.tag)});
    sources_.push_back(receive.peer);
  }

  void append(const op::Wait&) {
    end_round();
    priced_.steps.emplace_back(step::Wait{});
    catch_up();
  }

  [[nodiscard]] bool can_join(const op::Group& group) const {
    const auto ranks = std::ssize(pipes_to_);
    if (group.listed) {
      const auto in_job = [&](int rank) { return rank >= 0 && rank < ranks; };
      return std::ssize(*group.listed) == group.count && std::ranges::count(*group.listed, rank_) == 1 &&
             std::ranges::all_of(*group.listed, in_job);
    }
    const std::int64_t last = group.first + std::int64_t{group.count - 1} * group.stride;
    return group.stride >= 1 && group.first >= 0 && last < ranks && rank_ >= group.first && rank_ <= last &&
           (rank_ - group.first) % group.stride == 0;
  }

  void append(const op::Collective& collective) {
    const op::Group& group = collective.group;
    const int index = index_of(group, groups_, priced_.groups, [&] { return group; });
    last_joiner_.resize(priced_.groups.size(), -1);
    if (std::exchange(last_joiner_[index], rank_) != rank_ && !can_join(group)) {
      throw Error(fmt::format("rank {} cannot join a collective of {} ranks from {} in strides of {}", rank_,
                              group.count, group.first, group.stride));
    }
    const int cost = index_of(std::tuple(index, collective.kind, collective.bytes), collectives_,
                              priced_.collective_costs, [&] { return price_collective(collective, pricer_); });
    catch_up();
    if (collective.blocks) {
      priced_.steps.emplace_back(step::Collective{index, cost});
    } else {
      outlast(collective.outlasts);
      priced_.steps.emplace_back(step::Join{index, cost, collective.awaits});
    }
  }

  void append(const op::Repeat& repeat) {
    if (repeat.count <= 0) return;
    catch_up();
    priced_.steps.emplace_back(step::Begin{repeat.count});
    const std::size_t body = priced_.steps.size();
    const std::uint64_t outer_times = std::exchange(times_, times_ * static_cast<std::uint64_t>(repeat.count));
    add(repeat.body);
    times_ = outer_times;
    priced_.steps.emplace_back(step::End{body});
  }

  /// Prices the round's sends. One is half of an exchange if the same wait covers a receive from its peer.
  void end_round() {
    std::ranges::sort(sources_);
    double late_seconds = 0;
    for (const Unpriced& send : unpriced_) {
      const bool two_way = std::ranges::binary_search(sources_, send.peer);
      const int index =
          index_of(std::tuple(send.bytes, send.mechanism, two_way, send.synchronous), prices_, priced_.prices, [&] {
            Price price = pricer_.message(send.mechanism, send.bytes, two_way);
            price.rendezvous |= send.synchronous;
            return price;
          });
      std::get<step::Send>(priced_.steps[send.step]).price = index;
      if (send.mechanism != Mechanism::network) continue;
      const Price& price = priced_.prices[index];
      flows_.push_back({rank_, send.peer, round_, static_cast<std::uint32_t>(send.step), price.wire_seconds,
                        price.node_seconds, late_seconds, send.times > 1});
      late_seconds += price.sender_seconds;
      priced_.link_seconds += static_cast<double>(send.times) * price.link_seconds();
    }
    unpriced_.clear();
    sources_.clear();
    overlapping_share_ = 1;
    ++round_;
  }

  void add_delays() {
    share_links(flows_, pricer_);
    std::map<std::tuple<int, double, double>, int> delayed;
    for (const Flow& flow : flows_) {
      if (flow.leaving_delay == 0 && flow.entering_delay == 0) continue;
      const double delay = std::max(flow.leaving_delay, flow.entering_delay);
      const double sharers =
          flow.node_seconds > 0 ? std::min(1 + delay / flow.node_seconds, static_cast<double>(flows_.size())) : 0;
      (flow.repeated ? priced_.repeated_sharing : priced_.single_sharing) += sharers;
      int& index = std::get<step::Send>(priced_.steps[flow.step]).price;
      index = index_of(std::tuple(index, flow.leaving_delay, flow.entering_delay), delayed, priced_.prices, [&] {
        Price price = priced_.prices[index];
        price.leaving_delay = flow.leaving_delay;
        price.entering_delay = flow.entering_delay;
        return price;
      });
    }
  }

  int pipe(int from, int to, int tag) {
    if (from == to || std::min(from, to) < 0 || std::max(from, to) >= std::ssize(pipes_to_))
      throw Error(fmt::format("a schedule of {} ranks has a message from {} to {}", pipes_to_.size(), from, to));
    std::vector<Inlet>& inlets = pipes_to_[to];
    const std::pair source(from, tag);
    const auto found = std::ranges::lower_bound(inlets, source, {}, &Inlet::source);
    if (found != inlets.end() && found->source == source) return found->pipe;
    priced_.pipes.push_back({from, to});
    return inlets.insert(found, {source, static_cast<int>(priced_.pipes.size()) - 1})->pipe;
  }

  struct Inlet {
    std::pair<int, int> source;  // rank and tag
    int pipe;
  };

  Pricer& pricer_;
  PricedSchedule priced_;
  std::vector<std::vector<Inlet>> pipes_to_;
  std::vector<Flow> flows_;
  std::map<op::Group, int> groups_;
  std::vector<int> last_joiner_;  // by group
  std::map<std::tuple<int, op::Collective::Kind, std::int64_t>, int> collectives_;
  std::map<std::tuple<std::int64_t, Mechanism, bool, bool>, int> prices_;

  // Of the rank in hand:
  int rank_ = 0;
  int round_ = 0;
  std::uint64_t times_ = 1;
  std::vector<Unpriced> unpriced_;
  std::vector<int> sources_;
  double overlapping_share_ = 1;
  double put_off_seconds_ = 0;
};

}  // namespace

PricedSchedule price_schedule(const Schedule& schedule, Pricer& pricer) { return Builder(schedule, pricer).take(); }

}  // namespace halocline::detail
