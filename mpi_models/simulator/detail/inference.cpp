#include "inference.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <halocline/base/statistics.hpp>

namespace halocline::detail {
namespace {

constexpr std::int64_t most_short_bytes = 64;
constexpr std::int64_t least_long_bytes = 4096;

bool is_one_of(const OperationTimes& times, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, times.operation) > 0;
}

/// A collective of no bytes does nothing.
std::optional<double> short_seconds(const OperationTimes& times) {
  std::vector<double> seconds;
  for (const Sample& sample : times.samples) {
    if (sample.bytes <= most_short_bytes && (sample.bytes > 0 || times.operation == "barrier") && seconds.size() < 3)
      seconds.push_back(sample.seconds);
  }
  return seconds.empty() ? std::nullopt : std::optional(median(seconds));
}

/// How many messages' worth must leave a node, and whether all its ranks send them.
std::pair<double, bool> leaving_a_node(const OperationTimes& times) {
  const double here = times.ranks_per_node;
  const double elsewhere = here * (times.nodes - 1);
  if (is_one_of(times, {"alltoall", "alltoallv"})) return {here * elsewhere, here > 1};
  if (is_one_of(times, {"multi-pingpong"})) return {here / 2, here > 1};  // a pair's message goes one way at a time
  if (is_one_of(times, {"uniband"})) return {1, here > 1};
  if (is_one_of(times, {"allgather", "allgatherv", "gather", "gatherv", "scatter", "scatterv"}))
    return {elsewhere, false};
  return {is_one_of(times, {"sendrecv", "pingping", "exchange", "allreduce", "bcast", "reduce"}) ? 1 : 0, false};
}

/// The seconds for a byte that leaves a node, at the better quarter of the long sizes.
std::optional<double> seconds_a_byte(const OperationTimes& times) {
  const double messages = leaving_a_node(times).first;
  std::vector<double> taus;
  for (const auto& [bytes, seconds] : times.samples) {
    if (bytes >= least_long_bytes && messages > 0) taus.push_back(seconds / messages / static_cast<double>(bytes));
  }
  std::ranges::sort(taus);
  return taus.empty() ? std::nullopt : std::optional(taus[taus.size() / 4]);
}

/// `alone` is the same benchmark on one node, and may be empty.
void bound_latency(const OperationTimes& times, const OperationTimes& alone, Bound& latency) {
  const auto seconds = short_seconds(times);
  if (!seconds || is_one_of(times, {"multi-pingpong", "pingping"})) return latency.tighten(seconds, true);
  const double inside = short_seconds(alone).value_or(0);
  if (*seconds <= inside) return;
  const bool all_cross = times.ranks_per_node == 1;
  const double a_round = (*seconds - inside) / std::log2(times.nodes);
  if (is_one_of(times, {"sendrecv"})) {  // round its ring, one link in so many is the network
    latency.tighten(inside + (*seconds - inside) * times.ranks_per_node,
                    all_cross || (inside > 0 && *seconds > 2 * inside));
  } else if (is_one_of(times, {"barrier", "allreduce"})) {
    latency.tighten(a_round, true);
  } else if (is_one_of(times, {"allgather", "allgatherv", "alltoall", "alltoallv"})) {  // the others' calls overlap
    latency.tighten(a_round, all_cross);
  }
}

/// On full nodes, a collective may spend nearly all its time inside them.
bool network_sets_pace(const OperationTimes& times, const OperationTimes& alone) {
  return times.ranks_per_node == 1 || leaving_a_node(times).second ||
         is_one_of(times, {"sendrecv", "pingping", "exchange"}) ||
         seconds_a_byte(times) > 2 * seconds_a_byte(alone).value_or(HUGE_VAL);
}

}  // namespace

void Bound::tighten(std::optional<double> value, bool close) {
  if (!value) return;
  least_ = std::min(least_, *value);
  close_ |= close;
}

Sourced<double> Bound::estimate(double typical) const {
  return close_ ? Sourced<double>{least_, Source::inferred}
                : Sourced<double>{std::min(least_, typical), Source::typical};
}

NetworkBounds network_bounds(std::span<const OperationTimes> operations) {
  NetworkBounds bounds;
  for (const OperationTimes& times : operations) {
    if (times.nodes == 1) continue;
    const OperationTimes none{times.operation, 1, times.ranks_per_node};
    const auto found = std::ranges::find_if(operations, [&](const auto& other) { return other.repeats(none); });
    const OperationTimes& alone = found == operations.end() ? none : *found;
    bound_latency(times, alone, bounds.latency);
    bounds.tau.tighten(seconds_a_byte(times), network_sets_pace(times, alone));
    if (!leaving_a_node(times).second) continue;
    bounds.shared_tau.tighten(seconds_a_byte(times), true);
    if (times.operation == "uniband") bounds.gap.tighten(short_seconds(times), true);
  }
  return bounds;
}

std::optional<Cluster::Switches> learn_switches(std::span<const OperationTimes> operations, Cluster::Switches usual,
                                                bool size_is_known) {
  std::map<int, double> taus;  // by nodes
  for (const OperationTimes& times : operations) {
    if (times.nodes == 1 || !is_one_of(times, {"alltoall", "alltoallv"})) continue;
    if (const auto tau = seconds_a_byte(times)) taus[times.nodes] = *tau;  // the last has the most ranks
  }
  if (taus.size() < 2 || taus.rbegin()->first <= usual.nodes) return std::nullopt;

  const auto misfit = [&](const Cluster::Switches& switches) {
    constexpr double pull = 0.02;
    double sum = pull * (std::abs(std::log(switches.nodes / usual.nodes)) +
                         std::abs(std::log(switches.taper / std::max(usual.taper, 1.0))));
    const auto& [fewest, fastest] = *taus.begin();
    for (const auto& [nodes, tau] : taus)
      sum += std::pow(std::log(tau / fastest * switches.slowdown_among(fewest) / switches.slowdown_among(nodes)), 2);
    return sum;
  };
  constexpr int tapers = 32;  // from 1 to 16
  Cluster::Switches best{usual.nodes, 1};
  for (int nodes = 2; nodes <= taus.rbegin()->first; nodes += std::max(nodes / 4, 1)) {
    for (int step = 0; step <= tapers; ++step) {
      best = std::ranges::min(best, {size_is_known ? usual.nodes : nodes, std::exp2(4.0 * step / tapers)}, {}, misfit);
    }
  }
  return best;
}

}  // namespace halocline::detail
