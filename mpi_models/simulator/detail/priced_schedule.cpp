#include "priced_schedule.hpp"

#include <algorithm>
#include <array>
#include <bit>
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
constexpr std::size_t most_exact_prices = 1 << 14;

/// To a part in a thousand. A master's messages to a million ranks would otherwise each have a price of their own.
double rounded(double seconds) {
  constexpr std::uint64_t unit = std::uint64_t{1} << 43;
  return std::bit_cast<double>((std::bit_cast<std::uint64_t>(seconds) + unit / 2) & -unit);
}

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
  Builder(const Schedule& schedule, std::vector<int> ranks, Pricer& pricer)
      : pricer_(pricer), own_number_(schedule.ranks, left_out), pipes_to_(ranks.size()) {
    priced_.job_ranks = std::move(ranks);
    std::map<int, int> nodes;
    for (int number = 0; const int rank : priced_.job_ranks) {
      own_number_[rank] = number++;
      priced_.nodes.push_back(nodes.try_emplace(nodes.end(), pricer.node_of(rank), nodes.size())->second);
    }
    const auto count = static_cast<int>(pipes_to_.size());
    for (const int rank : priced_.job_ranks) {
      add_rank(rank, schedule.program_of(rank));
      if (own_number_[rank] == sampled_ranks) {
        make_room(priced_.steps, count);
        make_room(priced_.pipes, count);
        make_room(flows_, count);
      }
    }
    unpriced_.shrink_to_fit();
    std::exchange(pipes_to_, {});
    // A message's price depends on what all ranks send.
    const Load load{sent_squares_ > 0 ? all_sent_ * all_sent_ / sent_squares_ / count : 1,
                    network_bytes_ > 0 ? leaving_bytes_ / network_bytes_ : 0};
    for (const auto& [message, times] : messages_) priced_.prices.push_back(pricer.message(message, load, times));
    for (const auto& [collective, times] : collectives_)
      priced_.collective_costs.push_back(pricer.collective(collective, times));
    add_delays(load);
  }

  PricedSchedule take() { return std::move(priced_); }

 private:
  static constexpr int left_out = -1;

  template <class What>
  struct Counted {
    What what;
    double times = 0;
  };
  struct Unpriced {
    std::size_t step;
    int peer;
    Message message;
    double times;
  };

  void add_rank(int rank, const Program& program) {
    rank_ = rank;
    round_ = 0;
    sent_ = 0;
    add(program);
    end_round();
    priced_.first_step.push_back(priced_.steps.size());
    all_sent_ += sent_;
    sent_squares_ += sent_ * sent_;
  }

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
    check_peers(rank_, send.peer);
    const Message message = pricer_.message_of(rank_, send);
    const auto times = static_cast<double>(times_);
    priced_.traffic[message.mechanism] +=
        {.messages = times_, .bytes = times_ * static_cast<std::uint64_t>(send.bytes)};
    sent_ += times;
    if (message.mechanism == Mechanism::network) {
      const double bytes = times * static_cast<double>(send.bytes);
      network_bytes_ += bytes;
      if (pricer_.leaves_switch(rank_, send.peer)) leaving_bytes_ += bytes;
    }
    if (!send.polled) overlapping_share_ = std::min(overlapping_share_, pricer_.unattended_share(message));
    if (own_number_[send.peer] == left_out) return;
    const int index = pipe(rank_, send.peer, send.tag);
    priced_.pipes[index].one_sided = send.one_sided;
    outlast(send.outlasts);
    unpriced_.push_back({priced_.steps.size(), send.peer, message, times});
    priced_.steps.emplace_back(step::Send{.pipe = index, .price = 0});
  }

  void append(const op::Receive& receive) {
    check_peers(receive.peer, rank_);
    if (own_number_[receive.peer] == left_out) return;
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
    const auto ranks = std::ssize(own_number_);
    if (group.listed) {
      const auto in_job = [&](int rank) { return rank >= 0 && rank < ranks; };
      return std::ssize(*group.listed) == group.count && std::ranges::count(*group.listed, rank_) == 1 &&
             std::ranges::all_of(*group.listed, in_job);
    }
    const std::int64_t last = group.first + std::int64_t{group.count - 1} * group.stride;
    return group.stride >= 1 && group.first >= 0 && last < ranks && rank_ >= group.first && rank_ <= last &&
           (rank_ - group.first) % group.stride == 0;
  }

  /// Those of its members that are not left out, by their own numbers.
  [[nodiscard]] op::Group part_of(const op::Group& group) const {
    if (pipes_to_.size() == own_number_.size()) return group;
    std::vector<int> members;
    for (int member = 0; member < group.count; ++member) {
      if (const int number = own_number_[group.rank_of(member)]; number != left_out) members.push_back(number);
    }
    return {.count = static_cast<int>(members.size()), .listed = std::make_shared<const std::vector<int>>(members)};
  }

  void append(const op::Collective& collective) {
    const op::Group& group = collective.group;
    const auto check = [&] {
      if (can_join(group)) return;
      throw Error(fmt::format("rank {} cannot join a collective of {} ranks from {} in strides of {}", rank_,
                              group.count, group.first, group.stride));
    };
    const int index = index_of(group, groups_, priced_.groups, [&] {
      check();
      return part_of(group);
    });
    last_joiner_.resize(priced_.groups.size(), -1);
    if (std::exchange(last_joiner_[index], rank_) != rank_) check();
    const int cost = index_of(std::tuple(index, collective.kind, collective.bytes), collective_numbers_, collectives_,
                              [&] { return Counted<op::Collective>{collective}; });
    collectives_[cost].times += static_cast<double>(times_);
    if (collective.of_messages) count_messages(collective, index);
    catch_up();
    if (collective.blocks) {
      priced_.steps.emplace_back(step::Collective{index, cost});
      return;
    }
    int awaits = collective.awaits;
    if (awaits >= 0) awaits = own_number_.at(awaits) == left_out ? op::Collective::no_one : own_number_[awaits];
    outlast(collective.outlasts);
    priced_.steps.emplace_back(step::Join{index, cost, awaits});
  }

  /// Inside a node, they all count as if within a socket.
  void count_messages(const op::Collective& collective, int index) {
    const op::Group& group = collective.group;
    const auto add = [&](bool inside, int peers) {
      const std::uint64_t messages = times_ * static_cast<std::uint64_t>(peers);
      priced_.traffic[inside ? Mechanism::shared : Mechanism::network] +=
          {messages, messages * static_cast<std::uint64_t>(collective.bytes)};
    };
    const int node = pricer_.node_of(rank_);
    if (collective.kind != op::Collective::Kind::all_to_all)
      return add(pricer_.node_of(group.rank_of(0)) == node, group.rank_of(0) == rank_ ? 0 : 1);
    std::map<int, int>& on_node = members_by_node_[index];
    for (int member = on_node.empty() ? 0 : group.count; member < group.count; ++member)
      ++on_node[pricer_.node_of(group.rank_of(member))];
    add(true, on_node[node] - 1);
    add(false, group.count - on_node[node]);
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

  /// A send is half of an exchange if the same wait covers a receive from its peer.
  void end_round() {
    std::ranges::sort(sources_);
    for (auto& [step, peer, message, times] : unpriced_) {
      message.two_way = std::ranges::binary_search(sources_, peer);
      const Counted<Message> unsent{message};
      const int index = index_of(message, message_numbers_, messages_, [&] { return unsent; });
      messages_[index].times += times;
      std::get<step::Send>(priced_.steps[step]).price = index;
      if (message.mechanism == Mechanism::network)
        flows_.push_back({own_number_[rank_], own_number_[peer], round_, static_cast<std::uint32_t>(step), times});
    }
    unpriced_.clear();
    sources_.clear();
    overlapping_share_ = 1;
    ++round_;
  }

  int& price_of(const Flow& flow) { return std::get<step::Send>(priced_.steps[flow.step]).price; }

  void add_delays(const Load& load) {
    std::vector<std::array<double, 2>> busy(priced_.nodes.empty() ? 0
                                                                  : std::ranges::max(priced_.nodes) + 1);  // out and in
    for (const Flow* before = nullptr; Flow & flow : flows_) {
      const Price& price = priced_.prices[price_of(flow)];
      flow.wire_seconds = price.wire_seconds;
      flow.node_seconds = price.node_seconds;
      if (before != nullptr && before->from == flow.from && before->round == flow.round)
        flow.late_seconds = before->late_seconds + priced_.prices[price_of(*before)].sender_seconds;
      priced_.link_seconds += flow.times * price.link_seconds();
      priced_.busiest_link_seconds = std::max({priced_.busiest_link_seconds,
                                               busy[priced_.nodes[flow.from]][0] += flow.times * price.link_seconds(),
                                               busy[priced_.nodes[flow.to]][1] += flow.times * price.link_seconds()});
      before = &flow;
    }
    share_links(flows_, priced_.nodes);

    std::map<std::tuple<int, double, double>, int> delayed;
    double sharing_seconds = 0;
    for (Flow& flow : flows_) {
      const double delay = std::max(flow.leaving_delay, flow.entering_delay);
      if (delay == 0) continue;
      if (flow.node_seconds > 0) {
        sharing_seconds += flow.times * delay;
        (flow.times > 1 ? priced_.repeated_sharing : priced_.single_sharing) +=
            std::min(1 + delay / flow.node_seconds, static_cast<double>(flows_.size()));
      }
      if (delayed.size() > most_exact_prices) {
        flow.leaving_delay = rounded(flow.leaving_delay);
        flow.entering_delay = rounded(flow.entering_delay);
      }
      int& index = price_of(flow);
      index = index_of(std::tuple(index, flow.leaving_delay, flow.entering_delay), delayed, priced_.prices, [&] {
        Price price = priced_.prices[index];
        price.leaving_delay = flow.leaving_delay;
        price.entering_delay = flow.entering_delay;
        return price;
      });
    }
    pricer_.add_sharing(sharing_seconds, load);
  }

  void check_peers(int from, int to) const {
    if (from == to || std::min(from, to) < 0 || std::max(from, to) >= std::ssize(own_number_))
      throw Error(fmt::format("a schedule of {} ranks has a message from {} to {}", own_number_.size(), from, to));
  }

  int pipe(int from, int to, int tag) {
    std::vector<Inlet>& inlets = pipes_to_[own_number_[to]];
    const std::pair source(from, tag);
    const auto found = std::ranges::lower_bound(inlets, source, {}, &Inlet::source);
    if (found != inlets.end() && found->source == source) return found->pipe;
    priced_.pipes.push_back({own_number_[from], own_number_[to]});
    return inlets.insert(found, {source, static_cast<int>(priced_.pipes.size()) - 1})->pipe;
  }

  struct Inlet {
    std::pair<int, int> source;  // rank and tag
    int pipe;
  };

  Pricer& pricer_;
  PricedSchedule priced_;
  std::vector<int> own_number_;  // by rank of the job
  std::vector<std::vector<Inlet>> pipes_to_;
  std::vector<Flow> flows_;
  std::map<op::Group, int> groups_;
  std::map<int, std::map<int, int>> members_by_node_;  // by group
  std::vector<int> last_joiner_;                       // by group
  std::map<std::tuple<int, op::Collective::Kind, std::int64_t>, int> collective_numbers_;
  std::vector<Counted<op::Collective>> collectives_;
  std::map<Message, int> message_numbers_;
  std::vector<Counted<Message>> messages_;
  double all_sent_ = 0;  // messages
  double sent_squares_ = 0;
  double network_bytes_ = 0;
  double leaving_bytes_ = 0;

  // Of the rank in hand:
  int rank_ = 0;
  int round_ = 0;
  double sent_ = 0;
  std::uint64_t times_ = 1;
  std::vector<Unpriced> unpriced_;
  std::vector<int> sources_;
  double overlapping_share_ = 1;
  double put_off_seconds_ = 0;
};

}  // namespace

PricedSchedule price_schedule(const Schedule& schedule, std::vector<int> ranks, Pricer& pricer) {
  return Builder(schedule, std::move(ranks), pricer).take();
}

}  // namespace halocline::detail
