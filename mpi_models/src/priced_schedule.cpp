#include "priced_schedule.hpp"

#include <map>
#include <tuple>

#include <fmt/format.h>

#include <halocline/mpi_models/error.hpp>

namespace halocline::detail {
namespace {

class Builder {
 public:
  Builder(const Schedule& schedule, Pricer& pricer) : pricer_(pricer), pipes_to_(schedule.ranks) {
    priced_.steps.reserve(schedule.ranks);
    for (rank_ = 0; rank_ < schedule.ranks; ++rank_) {
      add(schedule.program_of(rank_));
      price_sends();
      priced_.steps.push_back(steps_);
      steps_.clear();
    }
  }

  PricedSchedule take() { return std::move(priced_); }

 private:
  struct Unpriced {
    std::size_t step;
    op::Send send;
  };

  void add(const Program& program) {
    for (const Operation& operation : program) {
      std::visit([&](const auto& op) { append(op); }, operation);
    }
  }

  void append(const op::Compute& compute) {
    const double seconds = pricer_.compute(rank_, compute);
    auto* const previous = steps_.empty() ? nullptr : std::get_if<step::Compute>(&steps_.back());
    if (previous != nullptr) {
      previous->seconds += seconds;
    } else {
      steps_.emplace_back(step::Compute{seconds});
    }
  }

  void append(const op::Send& send) {
    const int index = pipe(rank_, send.peer);
    const Mechanism mechanism = pricer_.mechanism(rank_, send);
    priced_.traffic[mechanism] += {.messages = times_, .bytes = times_ * static_cast<std::uint64_t>(send.bytes)};
    unpriced_.push_back({steps_.size(), send});
    steps_.emplace_back(step::Send{.pipe = index, .mechanism = mechanism, .price = {}});
  }

  void append(const op::Receive& receive) {
    steps_.emplace_back(step::Receive{pipe(receive.peer, rank_)});
    sources_.push_back(receive.peer);
  }

  void append(const op::Wait&) {
    price_sends();
    steps_.emplace_back(step::Wait{});
  }

  void append(const op::Collective& collective) {
    const op::Group& group = collective.group;
    const std::int64_t last = group.first + std::int64_t{group.count - 1} * group.stride;
    if (group.stride < 1 || group.first < 0 || last >= std::ssize(pipes_to_) || rank_ < group.first || rank_ > last ||
        (rank_ - group.first) % group.stride != 0) {
      throw Error(fmt::format("rank {} cannot join a collective of {} ranks from {} in strides of {}", rank_,
                              group.count, group.first, group.stride));
    }
    const auto [known, new_group] = groups_.try_emplace(group, static_cast<int>(groups_.size()));
    if (new_group) priced_.groups.push_back(group);
    const auto [price, new_price] = collectives_.try_emplace({known->second, collective.kind, collective.bytes});
    if (new_price) price->second = pricer_.collective(collective);
    steps_.emplace_back(step::Collective{known->second, price->second.first, price->second.second});
  }

  void append(const op::Repeat& repeat) {
    if (repeat.count <= 0) return;
    steps_.emplace_back(step::Begin{repeat.count});
    const std::size_t body = steps_.size();
    const std::uint64_t outer_times = std::exchange(times_, times_ * static_cast<std::uint64_t>(repeat.count));
    add(repeat.body);
    times_ = outer_times;
    steps_.emplace_back(step::End{body});
  }

  /// A send is half of an exchange if the same wait covers a receive from its peer.
  void price_sends() {
    for (const auto& [index, send] : unpriced_) {
      auto& step = std::get<step::Send>(steps_[index]);
      step.price = pricer_.message(step.mechanism, send.bytes, std::ranges::count(sources_, send.peer) > 0);
    }
    unpriced_.clear();
    sources_.clear();
  }

  int pipe(int from, int to) {
    if (from == to || std::min(from, to) < 0 || std::max(from, to) >= std::ssize(pipes_to_)) {
      throw Error(fmt::format("a schedule of {} ranks has a message from {} to {}", pipes_to_.size(), from, to));
    }
    const auto [known, fresh] = pipes_to_[to].try_emplace(from, static_cast<int>(priced_.pipes.size()));
    if (fresh) priced_.pipes.push_back({from, to});
    return known->second;
  }

  Pricer& pricer_;
  PricedSchedule priced_;
  std::vector<std::map<int, int>> pipes_to_;
  std::map<op::Group, int> groups_;
  std::map<std::tuple<int, op::Collective::Kind, std::int64_t>, std::pair<Mechanism, double>> collectives_;

  // Of the rank in hand:
  int rank_ = 0;
  std::uint64_t times_ = 1;
  std::vector<Step> steps_;
  std::vector<Unpriced> unpriced_;
  std::vector<int> sources_;
};

}  // namespace

PricedSchedule price_schedule(const Schedule& schedule, Pricer& pricer) { return Builder(schedule, pricer).take(); }

}  // namespace halocline::detail
