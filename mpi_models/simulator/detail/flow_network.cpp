#include "flow_network.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace halocline::detail {
namespace {

constexpr double level_tolerance = 1e-3;  // a smaller change is not passed on, which keeps each update local

/// Ranks in perfect step would stay so, though the least disturbance puts real ones out of it for good. So each latency
/// is up to a hundredth longer, by a sequence that never repeats.
double disturbed(double latency, std::size_t flow) {
  return latency * (1 + 0.01 * std::fmod(static_cast<double>(flow) * 0.6180339887498949, 1.0));
}

}  // namespace

FlowNetwork::FlowNetwork(std::vector<int> node_of_rank)
    : node_of_rank_(std::move(node_of_rank)), links_(hops * node_of_rank_.size()) {}

int FlowNetwork::add(int from, int to, double start, const Price& price) {
  const double seconds = price.link_seconds();
  const double of_rank = seconds > 0 ? price.wire_seconds / seconds : 0;
  const double of_node = seconds > 0 ? price.node_seconds / seconds : 0;
  const auto link = [](int owner, int hop) { return owner * static_cast<int>(hops) + hop; };
  flows_.push_back({.links = {link(from, 0), link(node_of_rank_[from], 1), link(node_of_rank_[to], 2), link(to, 3)},
                    .loads = {of_rank, of_node, of_node, of_rank},
                    .seconds_left = seconds});
  const int flow = static_cast<int>(flows_.size()) - 1;
  events_.push({std::max(start + disturbed(std::max(price.seconds - seconds, 0.0), flows_.size()), now_), flow, 0});
  return flow;
}

const std::vector<int>& FlowNetwork::advance() {
  ended_.clear();
  while (ended_.empty() && !events_.empty()) {
    const double time = events_.top().time;
    for (; !events_.empty() && events_.top().time == time; events_.pop()) {
      const Event& event = events_.top();
      if (event.version != flows_[event.flow].version) continue;
      now_ = time;
      event.version == 0 ? begin(event.flow) : end(event.flow);
    }
    settle();
  }
  return ended_;
}

void FlowNetwork::begin(int flow) {
  for (std::size_t hop = 0; hop < hops; ++hop) {
    links_[flows_[flow].links[hop]].users.push_back({flow, hop});
    reconsider(flows_[flow].links[hop]);
  }
}

void FlowNetwork::end(int flow) {
  for (const int link : flows_[flow].links) {
    std::erase_if(links_[link].users, [&](const User& user) { return user.flow == flow; });
    reconsider(link);
  }
  ended_.push_back(flow);
}

void FlowNetwork::reconsider(int link) {
  if (!std::exchange(links_[link].queued, true)) unsettled_.push_back(link);
}

double FlowNetwork::granted_elsewhere(const User& user) const {
  double rate = 1;
  for (std::size_t hop = 0; hop < hops; ++hop) {
    if (hop != user.hop) rate = std::min(rate, links_[flows_[user.flow].links[hop]].level);
  }
  return rate;
}

/// Flows that are held back elsewhere take what they can, and the others share the rest.
double FlowNetwork::fair_level(const Channel& link) {
  claims_.clear();
  double load = 0;
  for (const User& user : link.users)
    load += claims_.emplace_back(granted_elsewhere(user), flows_[user.flow].loads[user.hop]).second;
  std::ranges::sort(claims_);
  double room = 1;
  for (const auto& [rate, own_load] : claims_) {
    if (rate * load > room * (1 + 1e-9)) return room / load;
    room -= rate * own_load;
    load -= own_load;
  }
  return 1;
}

/// Each link sets its level from the others' until none moves. Then the rates follow.
void FlowNetwork::settle() {
  const std::size_t most_updates = 64 * links_.size();
  for (std::size_t next = 0; next < unsettled_.size(); ++next) {
    Channel& link = links_[unsettled_[next]];
    link.queued = false;
    effort_ += link.users.size();
    const double before = std::exchange(link.level, fair_level(link));
    if (std::abs(link.level - before) <= level_tolerance * before || next > most_updates) continue;
    for (const User& user : link.users) {
      if (granted_elsewhere(user) < std::min(before, link.level) * (1 - level_tolerance)) continue;
      for (std::size_t hop = 0; hop < hops; ++hop) {
        if (hop != user.hop) reconsider(flows_[user.flow].links[hop]);
      }
    }
  }
  for (const int link : unsettled_) {
    for (const User& user : links_[link].users) {
      Flow& flow = flows_[user.flow];
      const double rate = std::min(links_[link].level, granted_elsewhere(user));
      if (std::abs(rate - flow.rate) <= level_tolerance * rate) continue;
      flow.seconds_left = std::max(flow.seconds_left - flow.rate * (now_ - flow.since), 0.0);
      flow.since = now_;
      flow.rate = rate;
      events_.push({now_ + flow.seconds_left / rate, user.flow, ++flow.version});
    }
  }
  unsettled_.clear();
}

}  // namespace halocline::detail
