#include "pricer.hpp"

#include <cmath>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/transport_choice.hpp>

namespace halocline::detail {
namespace {

// Standard deviations, as fractions of the seconds concerned:
constexpr double benchmark_deviation = 0.12;  // between a message in a benchmark and in a program
constexpr double stand_in_deviation = 0.25;
constexpr double inferred_deviation = 0.4;
constexpr double typical_deviation = 0.6;

[[noreturn]] void refuse_missing(Mechanism mechanism) {
  const std::string_view name = name_of(mechanism);
  const char* const where = mechanism == Mechanism::network ? "on two nodes" : "with two ranks on one node";
  const std::string otherwise =
      mechanism == Mechanism::window
          ? "use --transport message"
          : fmt::format("fit a benchmark's log with 'halocline fit --link {}=LOG --append -o FILE'", name);
  reject(
      "the machine file has no '{}' link, which this layout needs: launch 'halocline probe --append -o FILE' {}, or {}",
      name, where, otherwise);
}

/// The repeats' noise, and what the fit misses.
double noise_of(const Link& link) {
  const auto of = [](const Curve& curve) { return std::hypot(curve.noise, mean_error(curve, curve.samples)); };
  return std::max(of(link.one_way), link.exchange ? of(*link.exchange) : 0);
}

std::vector<int> count_by_node(const Placement& placement, int (*count)(const Seat&)) {
  std::vector<int> counts(node_count(placement));
  for (const Seat& seat : placement) counts[seat.node] += count(seat);
  return counts;
}

std::vector<int> busy_cores_of(const Placement& placement) {
  return count_by_node(placement, [](const Seat& seat) { return seat.threads; });
}

MpiOperation operation_of(op::Collective::Kind kind) {
  using enum MpiOperation;
  constexpr std::array operations{barrier, bcast, allreduce, gather, allgather, alltoall};
  return operations[static_cast<std::size_t>(kind)];
}

}  // namespace

Pricer::Pricer(const Schedule& schedule, const Placement& placement, const Machine& machine,
               const PredictionOptions& options, bool rough)
    : placement_(placement),
      homogeneous_(options.homogeneous),
      ranks_on_node_(count_by_node(placement, [](const Seat&) { return 1; })),
      cluster_(machine, placement.empty() ? 1 : std::ranges::max(busy_cores_of(placement))),
      operations_(cluster_, !rough && !homogeneous_),
      computer_(schedule, placement, busy_cores_of(placement), cluster_, options, doubts_) {
  for (const std::string& assumption : schedule.assumptions) doubts_.note(assumption);
  for (const Doubt& doubt : schedule.doubts) doubts_.add(doubt);
}

Mechanism Pricer::mechanism_of(int from, const op::Send& send) const {
  const Seat& a = placement_[from];
  const Seat& b = placement_[send.peer];
  if (homogeneous_ || a.node != b.node) return Mechanism::network;
  if (send.transport != Transport::automatic) return mechanism_between(a, b, send.transport);
  const TransportChoice choice = choose_transport(cluster_.machine(), a, b, std::max(send.bytes, send.reply_bytes));
  // With neither link, the user should hear of the one that benchmark logs can give too.
  return mechanism_between(a, b, choice.window_seconds ? choice.transport : Transport::message);
}

Message Pricer::message_of(int from, const op::Send& send) const {
  const Mechanism mechanism = mechanism_of(from, send);
  return {.bytes = send.in_place && mechanism == Mechanism::window ? 0 : send.bytes,
          .mechanism = mechanism,
          .synchronous = send.synchronous,
          .ranks_on_node = homogeneous_ ? 1 : ranks_on_node_[placement_[from].node]};
}

bool Pricer::leaves_switch(int from, int to) const {
  const auto switch_of = [&](int rank) { return static_cast<int>(node_of(rank) / cluster_.switches().value.nodes); };
  return !homogeneous_ && switch_of(from) != switch_of(to);
}

double Pricer::switch_slowdown(const Load& load) const {
  return cluster_.switches().value.slowdown(load.senders * load.leaving);
}

const Link& Pricer::link(Mechanism mechanism) {
  const Link* const found = cluster_.link(mechanism);
  if (found == nullptr || (cluster_.source_of(mechanism) == Source::typical && cluster_.machine().operations.empty()))
    refuse_missing(mechanism == Mechanism::cross_socket ? Mechanism::shared : mechanism);
  used_.insert(mechanism);
  return *found;
}

Price Pricer::idle_price(const Message& message, const Load& load) {
  const auto [bytes, mechanism, two_way, synchronous, ranks_on_node] = message;
  const Link& costs = link(mechanism);
  const Curve& curve = two_way && costs.exchange ? *costs.exchange : costs.one_way;
  const bool has_protocol = mechanism != Mechanism::window || costs.eager_bytes;
  Price price{.mechanism = mechanism,
              .rendezvous = synchronous || (has_protocol && is_rendezvous(bytes, costs, cluster_.typical())),
              .seconds = curve.seconds(bytes),
              .wire_seconds = static_cast<double>(bytes) * curve.segment_for(bytes).tau};
  if (mechanism != Mechanism::network) return price;
  if (costs.stream) price.wire_seconds = std::max(price.wire_seconds, costs.stream->seconds(bytes));
  const double slowdown = switch_slowdown(load);
  if (costs.node_link || ranks_on_node > 1 || slowdown > 1)
    price.node_seconds = cluster_.node_link().value.seconds(bytes);
  price.seconds += std::max(slowdown * price.node_seconds - price.link_seconds(), 0.0);
  price.node_seconds *= slowdown;
  // In an exchange, each rank pays for the message that it receives with the one that it sends.
  price.sender_seconds = std::min(overhead_seconds(bytes, cluster_) / (two_way ? 1 : 2), price.seconds);
  price.receiver_seconds = two_way ? 0 : price.sender_seconds;
  return price;
}

/// Prices it so that a shift among as many ranks takes the time that it does.
OperationCost Pricer::crowd(Price& price, std::int64_t bytes, int senders) {
  const auto shift_on = [&](int nodes) {
    return operations_.of(MpiOperation::sendrecv, {nodes * senders, nodes, senders}, bytes);
  };
  const double inside = shift_on(1).seconds;
  OperationCost across = shift_on(cluster_.machine().has_network() ? static_cast<int>(ranks_on_node_.size()) : 1);
  if (price.mechanism == Mechanism::window) {
    const Link& shared = *cluster_.link(Mechanism::shared);
    const double of_pair = (shared.exchange ? *shared.exchange : shared.one_way).seconds(bytes);
    across.seconds = of_pair > 0 ? price.seconds * inside / of_pair : 0;
  } else if (price.mechanism != Mechanism::network) {
    across.seconds = inside;
  } else if (!price.rendezvous && price.wire_seconds > inside) {  // the link sets the pace, and not the cores
    price.wire_seconds = std::max(price.wire_seconds, across.seconds);
  } else if (!link(price.mechanism).overhead || operations_.measured_nodes(MpiOperation::sendrecv) > 1) {
    const double more = std::max(across.seconds - inside, 0.0);
    const double spare = std::max(std::max(price.seconds, across.seconds) - price.wire_seconds, price.sender_seconds);
    price.sender_seconds = std::min(more, price.rendezvous ? price.sender_seconds : spare);
    if (!price.rendezvous) price.receiver_seconds = inside;  // it is copied from a buffer, as one inside the node is
  }
  price.seconds = std::max(price.seconds, across.seconds);
  return across;
}

Price Pricer::message(const Message& message, const Load& load, double times) {
  Price price = idle_price(message, load);
  double unexplained_seconds = price.seconds;
  if (const auto senders = static_cast<int>(std::lround(load.senders * message.ranks_on_node)); senders > 2) {
    const auto [seconds, doubt] = crowd(price, message.bytes, senders);
    unexplained_seconds = price.seconds - seconds;
    // Where a network message takes longer anyway, crowding shows in what the cores spend on it.
    const double crowded = price.mechanism == Mechanism::network && !price.rendezvous ? price.seconds : seconds;
    doubts_.stake(price.mechanism, doubt.assumption, times * crowded * doubt.below, doubt.above / doubt.below);
  }
  doubts_.spend(price.mechanism, times * price.seconds);
  doubt_link(message, price, unexplained_seconds, times);
  return price;
}

/// Does nothing for a link that the machine file gives.
void Pricer::doubt_stand_in(Mechanism mechanism, double seconds) {
  const Source source = cluster_.source_of(mechanism);
  if (source == Source::inferred) {
    doubts_.stake(mechanism,
                  "the network's latency is what its collectives allow; a ping-pong between nodes would tell",
                  inferred_deviation * seconds);
  } else if (source == Source::typical) {
    doubts_.stake(mechanism,
                  fmt::format("messages {} cost what they do on typical clusters; a ping-pong would tell",
                              mechanism == Mechanism::network ? "between nodes" : "inside a node"),
                  typical_deviation * seconds);
  }
}

/// `unexplained_seconds` are those that rest on the link's own curve.
void Pricer::doubt_link(const Message& message, const Price& price, double unexplained_seconds, double times) {
  const Mechanism mechanism = message.mechanism;
  const Link& costs = link(mechanism);
  const std::string_view name = name_of(mechanism);
  const auto stake = [&](double seconds, const std::string& assumption) {
    doubts_.stake(mechanism, assumption, times * seconds);
  };
  doubt_stand_in(mechanism, times * unexplained_seconds);
  if (cluster_.source_of(mechanism) == Source::given) {
    stake(std::hypot(benchmark_deviation, deviation_of(noise_of(costs))) * unexplained_seconds,
          fmt::format("on '{}', a program's messages cost what the benchmark's did", name));
    if (!cluster_.machine().links.contains(mechanism)) {
      stake(
          stand_in_deviation * unexplained_seconds,
          fmt::format("'{}' costs the same as '{}'", name, mechanism == Mechanism::shared ? "cross-socket" : "shared"));
    }
  }
  if (message.two_way && !costs.exchange) {
    stake(stand_in_deviation * unexplained_seconds,
          fmt::format("on '{}', two messages that cross take as long as one", name));
  }
  if (mechanism == Mechanism::network && !costs.overhead && operations_.measured_nodes(MpiOperation::sendrecv) < 2)
    stake(typical_deviation * price.sender_seconds, "network messages take a typical share of processor time");
  const double limit = cluster_.typical().eager_bytes;
  const auto bytes = static_cast<double>(message.bytes);
  if (mechanism != Mechanism::window && !costs.eager_bytes && bytes > limit / 4 && bytes < 32 * limit) {
    stake(benchmark_deviation * unexplained_seconds,
          fmt::format("on '{}', a message of over {:.0f} bytes waits for its receive, as is typical", name, limit));
  }
}

void Pricer::add_sharing(double seconds, const Load& load) {
  doubts_.spend(Mechanism::network, seconds);
  const Source source = cluster_.node_link().source;
  doubts_.stake(Mechanism::network,
                source == Source::typical ? "a node's link carries no more than one pair of ranks does, as is typical"
                                          : "a node's link carries what it did in the benchmark",
                (source == Source::typical ? inferred_deviation : benchmark_deviation) * seconds);
  if (cluster_.switches().source == Source::typical) {
    doubts_.stake(Mechanism::network,
                  "the switches are tapered as on typical clusters; logs of 8 or more nodes would tell",
                  stand_in_deviation * load.senders * load.leaving * seconds, cluster_.typical().reach_above);
  }
}

Spread Pricer::spread_of(const op::Group& group) const {
  if (homogeneous_) return {group.count, group.count, 1};
  std::map<int, std::pair<int, int>> by_node;  // how many ranks, and the first one
  Spread spread{.ranks = group.count};
  auto node = by_node.end();
  for (int member = 0; member < group.count; ++member) {
    const int rank = group.rank_of(member);
    node = by_node.try_emplace(node, placement_[rank].node, 0, rank);
    spread.ranks_per_node = std::max(spread.ranks_per_node, ++node->second.first);
    spread.spans_sockets |= mechanism_between(placement_[rank], placement_[node->second.second], Transport::message) ==
                            Mechanism::cross_socket;
  }
  spread.nodes = static_cast<int>(by_node.size());
  return spread;
}

CollectiveCost Pricer::collective(const op::Collective& collective, double times) {
  const Spread spread = spread_of(collective.group);
  const Mechanism inside = spread.spans_sockets ? Mechanism::cross_socket : Mechanism::shared;
  const Mechanism slowest = spread.nodes > 1 ? Mechanism::network : inside;
  if (spread.ranks == 1) return {};
  if (spread.ranks_per_node > 1) link(inside);
  const double noise = deviation_of(noise_of(link(slowest)));
  const MpiOperation operation = operation_of(collective.kind);
  const auto [seconds, doubt] = operations_.of(operation, spread, collective.bytes);
  doubts_.spend(slowest, times * seconds);
  doubts_.stake(slowest, doubt.assumption, times * seconds * doubt.below, doubt.above / doubt.below);
  if (operations_.measured_nodes(operation) == 0) {
    doubt_stand_in(slowest, times * seconds);
    doubts_.stake(slowest, fmt::format("on '{}', a program's messages cost what the benchmark's did", name_of(slowest)),
                  times * seconds * noise);
  }
  return {slowest, seconds};
}

double Pricer::unattended_share(const Message& message) {
  const Link& costs = link(message.mechanism);
  if (message.mechanism != Mechanism::network || !is_rendezvous(message.bytes, costs, cluster_.typical())) return 1;
  if (!costs.unattended_overlap) doubts_.note("a long network message moves only while its ranks call MPI");
  return costs.unattended_overlap.value_or(0);
}

void Pricer::complete(int followed_ranks, Prediction& prediction) {
  computer_.complete(followed_ranks, prediction);
  doubts_.complete(prediction);
  for (const Mechanism mechanism : used_) {
    if (const std::string& how = cluster_.link(mechanism)->emulated; !how.empty())
      prediction.emulated.push_back(fmt::format("{}: {}", name_of(mechanism), how));
  }
}

}  // namespace halocline::detail
