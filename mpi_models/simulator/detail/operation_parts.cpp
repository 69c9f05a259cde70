#include "operation_parts.hpp"

#include <algorithm>
#include <cmath>

namespace halocline::detail {
namespace {

using enum Parts::Part;

// Where libraries change algorithm:
constexpr double most_whole_bytes = 2048;   // a longer vector goes between nodes in pieces, if that is faster
constexpr double most_bundled_bytes = 256;  // longer parts of an all-to-all go straight to their ranks

/// What a round's messages are, and so which of a link's curves prices them.
enum class Round : std::uint8_t { one_way, exchange, sum, broadcast, gather };

/// Adds up the rounds of one algorithm.
class Rounds {
 public:
  Rounds(const Spread& spread, const Cluster& cluster)
      : spread_(spread), cluster_(cluster), crowding_(crowding_of(spread.ranks_per_node, cluster.typical())) {}

  /// Of a node's ranks, which each go through `working_set_bytes`.
  void inside(Round round, int distance, double bytes, double working_set_bytes, double times = 1) {
    const bool far = spread_.spans_sockets && 2 * distance >= spread_.ranks_per_node;
    const Link& link = *cluster_.link(far ? Mechanism::cross_socket : Mechanism::shared);
    const double latency = seconds_on(link, round, 0);
    parts[node_latency] += times * crowding_ * latency;
    parts[node_volume] +=
        times * std::max(crowding_ * (seconds_on(link, round, bytes) - latency),
                         bytes * memory_seconds() * cluster_.missed_share(working_set_bytes, spread_.ranks_per_node));
  }

  /// In which `senders` ranks of each node send to another.
  void across(Round round, double bytes, int senders = 1, double times = 1) {
    const Link& link = *cluster_.link(Mechanism::network);
    const auto seconds = [&](double size) {
      const auto whole = static_cast<std::int64_t>(size);
      const double on_node = cluster_.node_link().value.seconds(whole);
      const double alone = std::max(on_node, size * link.one_way.segment_for(whole).tau);
      return seconds_on(link, round, size) + std::max(senders * on_node - alone, 0.0);
    };
    parts[network_latency] += times * seconds(0);
    parts[network_volume] += times * std::max(seconds(bytes) - seconds(0), 0.0);
  }

  /// For a byte that a rank copies, or that is copied to it.
  [[nodiscard]] double copy_seconds() const { return crowding_ * cluster_.typical().core_seconds_per_byte; }
  /// The same through the node's memory. A link's own curve has the cost of two ranks.
  [[nodiscard]] double memory_seconds() const {
    return cluster_.typical().message_traffic * std::max(spread_.ranks_per_node - 2, 0) *
           cluster_.memory_seconds_per_byte().value;
  }

  void pass_switches() {
    parts[switches] = parts[network_volume] * (cluster_.switches().value.slowdown_among(spread_.nodes) - 1);
  }

  Parts parts;

 private:
  [[nodiscard]] double seconds_on(const Link& link, Round round, double bytes) const {
    const auto size = static_cast<std::int64_t>(bytes);
    const Curve& crossing = link.exchange ? *link.exchange : link.one_way;
    switch (round) {
      case Round::exchange:
        return crossing.seconds(size);
      case Round::sum:
        if (link.all_reduce) return link.all_reduce->seconds(size);
        return crossing.seconds(size) + bytes * cluster_.typical().sum_seconds_per_byte;
      case Round::broadcast:
        return (link.broadcast ? *link.broadcast : link.one_way).seconds(size);
      case Round::gather:
        return (link.gather ? *link.gather : link.one_way).seconds(size);
      default:
        return link.one_way.seconds(size);
    }
  }

  Spread spread_;
  const Cluster& cluster_;
  double crowding_;
};

/// Calls step(distance, reached) for the rounds in which the distance between `members` doubles. In each, a member gets
/// the parts of `reached` more.
template <class Step>
void by_doubling(int members, const Step& step) {
  for (int distance = 1; distance < members; distance *= 2) step(distance, std::min(distance, members - distance));
}

const Rounds& faster(const Rounds& a, const Rounds& b) { return b.parts.total() < a.parts.total() ? b : a; }

/// One link in each node's stretch of the ring is the network, and sets the pace if it is the slower.
Parts shift(Rounds rounds, const Spread& spread, double bytes, const Cluster& cluster) {
  if (spread.ranks_per_node > 1) rounds.inside(Round::one_way, 0, bytes, 2 * bytes);
  if (spread.nodes == 1) return rounds.parts;
  const auto size = static_cast<std::int64_t>(bytes);
  const Link& network = *cluster.link(Mechanism::network);
  const bool waits = spread.ranks_per_node == 1 || is_rendezvous(size, network, cluster.typical());
  const double on_link = waits ? network.one_way.seconds(size) : bytes * network.one_way.segment_for(size).tau;
  const double sending =
      network.overhead ? network.overhead->seconds(size) / 2 : cluster.typical().overhead * rounds.parts.inside();
  rounds.parts[network_latency] = std::max(sending, on_link - rounds.parts.inside());
  return rounds.parts;
}

/// Recursive doubling in each node, and between them the same or a reduce-scatter and an allgather. Nodes beyond a
/// power of two get the sum from a partner: beside its last round if that is eager, and else after it.
Parts all_reduce(Rounds whole, const Spread& spread, double bytes, const Cluster& cluster) {
  by_doubling(spread.ranks_per_node, [&](int distance, int) { whole.inside(Round::sum, distance, bytes, 2 * bytes); });
  Rounds cut = whole;
  by_doubling(spread.nodes, [&](int distance, int reached) {
    const bool odd = reached < distance;
    const bool waits =
        is_rendezvous(static_cast<std::int64_t>(bytes), *cluster.link(Mechanism::network), cluster.typical());
    whole.across(Round::sum, bytes, odd && !waits ? 2 : 1);
    if (odd && waits) whole.across(Round::one_way, bytes);
    cut.across(Round::sum, bytes * reached / spread.nodes);
    cut.across(Round::exchange, bytes * reached / spread.nodes);
  });
  return (bytes > most_whole_bytes && spread.nodes > 2 ? faster(whole, cut) : whole).parts;
}

/// At each level a binomial tree, or that tree for a piece each and then an allgather.
Parts broadcast(const Rounds& none, const Spread& spread, double bytes) {
  const auto level = [&](Rounds whole, int members, const auto& add) {
    Rounds cut = whole;
    by_doubling(members, [&](int distance, int reached) {
      add(whole, Round::broadcast, distance, bytes);
      add(cut, Round::broadcast, distance, bytes * reached / members);
      add(cut, Round::exchange, distance, bytes * reached / members);
    });
    return Rounds(bytes > most_whole_bytes && members > 2 ? faster(whole, cut) : whole);
  };
  const auto across = [](Rounds& rounds, Round round, int, double size) { rounds.across(round, size); };
  const auto inside = [&](Rounds& rounds, Round round, int distance, double size) {
    rounds.inside(round, distance, size, bytes);
  };
  return level(level(none, spread.nodes, across), spread.ranks_per_node, inside).parts;
}

/// A binomial tree in each node, and one of the nodes.
Parts gather(Rounds rounds, const Spread& spread, double bytes) {
  by_doubling(spread.ranks_per_node,
              [&](int distance, int reached) { rounds.inside(Round::gather, distance, bytes * reached, 2 * bytes); });
  by_doubling(spread.nodes,
              [&](int, int reached) { rounds.across(Round::gather, bytes * reached * spread.ranks_per_node); });
  return rounds.parts;
}

/// Recursive doubling. Whichever way they come, all parts are copied to each rank through its node's memory.
Parts all_gather(Rounds rounds, const Spread& spread, double bytes, const Typical& typical) {
  const double all_bytes = bytes * spread.ranks;
  by_doubling(spread.ranks_per_node,
              [&](int distance, int reached) { rounds.inside(Round::exchange, distance, bytes * reached, 2 * bytes); });
  rounds.parts[node_latency] += spread.ranks * typical.allgather_part_seconds;
  rounds.parts[node_volume] =
      std::max({rounds.parts[node_volume], all_bytes * rounds.copy_seconds(), all_bytes * rounds.memory_seconds()});
  by_doubling(spread.nodes,
              [&](int, int reached) { rounds.across(Round::exchange, bytes * reached, spread.ranks_per_node); });
  rounds.pass_switches();
  return rounds.parts;
}

/// Bruck's algorithm: in each round, a rank bundles half of its parts.
Parts bundled_all_to_all(Rounds rounds, const Spread& spread, double bytes, const Typical& typical) {
  const double parts = std::floor(spread.ranks / 2.0);
  by_doubling(spread.ranks_per_node, [&](int distance, int) { rounds.inside(Round::exchange, distance, 0, 0); });
  by_doubling(spread.nodes, [&](int, int) { rounds.across(Round::exchange, parts * bytes, spread.ranks_per_node); });
  rounds.parts[node_volume] += spread.ranks * typical.alltoall_part_seconds +
                               std::log2(spread.ranks) * parts * bytes * 2 * rounds.copy_seconds();
  return rounds.parts;
}

/// Each rank sends to each other, with many messages under way. So a node copies while its link is busy.
Parts direct_all_to_all(Rounds rounds, const Spread& spread, double bytes, const Cluster& cluster) {
  const int here = spread.ranks_per_node;
  const double elsewhere = spread.ranks - here;
  if (here > 1) rounds.inside(Round::exchange, 0, bytes, 2 * bytes * spread.ranks, here - 1);
  if (spread.nodes == 1) return rounds.parts;
  Parts& parts = rounds.parts;
  const Curve& node_link = cluster.node_link().value;
  const auto size = static_cast<std::int64_t>(bytes);
  rounds.across(Round::exchange, bytes, here);
  const double each = std::max(here * (node_link.seconds(size) - node_link.seconds(0)), parts[network_volume]);
  parts[node_latency] += (elsewhere - 1) * overhead_seconds(0, cluster);
  parts[network_latency] += (elsewhere - 1) * here * node_link.seconds(0);
  parts[network_volume] += (elsewhere - 1) * each;
  rounds.pass_switches();

  // A soft maximum of the two sides, which each keep their share.
  const double inside = parts.inside();
  const double across = parts.total() - inside;
  const double both = std::cbrt(std::pow(inside, 3) + std::pow(across, 3));
  for (std::size_t part = 0; both > 0 && part < count; ++part)
    parts.seconds[part] *= std::pow((part < network_latency ? inside : across) / both, 2);
  return parts;
}

Parts undisturbed(MpiOperation operation, const Spread& spread, double bytes, const Cluster& cluster) {
  const Rounds none(spread, cluster);
  switch (operation) {
    case MpiOperation::sendrecv:
      return shift(none, spread, bytes, cluster);
    case MpiOperation::bcast:
      return broadcast(none, spread, bytes);
    case MpiOperation::gather:
      return gather(none, spread, bytes);
    case MpiOperation::allgather:
      return all_gather(none, spread, bytes, cluster.typical());
    case MpiOperation::alltoall:
      return bytes <= most_bundled_bytes && spread.ranks > 2
                 ? bundled_all_to_all(none, spread, bytes, cluster.typical())
                 : direct_all_to_all(none, spread, bytes, cluster);
    default:
      return all_reduce(none, spread, bytes, cluster);
  }
}

}  // namespace

Parts operation_parts(MpiOperation operation, const Spread& spread, std::int64_t bytes, const Cluster& cluster) {
  if (spread.ranks == 1) return {};
  Parts parts = undisturbed(operation, spread, static_cast<double>(bytes), cluster);
  for (double& seconds : parts.seconds)
    seconds *= std::pow(std::max(spread.nodes / 2.0, 1.0), cluster.typical().jitter);
  return parts;
}

double crowding_of(int senders, const Typical& typical) {
  return std::pow(std::max(senders / 2.0, 1.0), typical.crowding);
}

double overhead_seconds(std::int64_t bytes, const Cluster& cluster) {
  if (const auto& measured = cluster.link(Mechanism::network)->overhead) return measured->seconds(bytes);
  return 2 * cluster.typical().overhead * cluster.link(Mechanism::shared)->one_way.seconds(bytes);
}

bool is_rendezvous(std::int64_t bytes, const Link& link, const Typical& typical) {
  return link.eager_bytes ? bytes > *link.eager_bytes : static_cast<double>(bytes) > typical.eager_bytes;
}

}  // namespace halocline::detail
