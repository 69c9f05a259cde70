#include <algorithm>
#include <bit>
#include <tuple>

#include <fmt/format.h>

#include "pricer.hpp"

namespace halocline::detail {
namespace {

using Kind = op::Collective::Kind;

/// What a round's messages are, and so which of a link's curves prices them.
enum class Part : std::uint8_t { one_way, exchange, whole_sum, half_sum, broadcast, gather };

/// The clocks of a group's members, through rounds of messages.
class Rounds {
 public:
  Rounds(const op::Group& group, Pricer& pricer)
      : group_(group), pricer_(pricer), clocks_(group.count), next_(group.count) {
    for (int member = 0; member < group.count; ++member) nodes_.push_back(pricer.node_of(rank_of(member)));
    leaving_.resize(std::ranges::max(nodes_) + 1);
    entering_.resize(leaving_.size());
  }

  [[nodiscard]] int members() const { return group_.count; }
  [[nodiscard]] CollectiveCost cost() const { return {slowest_, std::ranges::max(clocks_)}; }

  void add(int from, int to, std::int64_t bytes) { moves_.push_back({from, to, bytes}); }

  /// Sends all that was added at once.
  void finish(Part part) {
    for (const auto& [from, to, bytes] : moves_) {
      if (nodes_[from] == nodes_[to]) continue;
      ++leaving_[nodes_[from]];
      ++entering_[nodes_[to]];
    }
    for (const auto& [from, to, bytes] : moves_) {
      const Mechanism mechanism = pricer_.mechanism(rank_of(from), {.peer = rank_of(to)});
      slowest_ = std::max(slowest_, mechanism);
      const Price& price = price_of(part, mechanism, bytes);
      const double shared = price.node_seconds * std::max(leaving_[nodes_[from]], entering_[nodes_[to]]);
      const double delay = std::max(shared - price.link_seconds(), 0.0);
      const bool travels_alone = mechanism == Mechanism::network && !price.rendezvous;
      const double start = travels_alone ? clocks_[from] : std::max(clocks_[from], clocks_[to]);
      const double done = start + price.seconds + delay;
      next_[to] = std::max(next_[to], done);
      next_[from] =
          std::max(next_[from], price.rendezvous ? done : std::min(done, clocks_[from] + price.wire_seconds + delay));
    }
    clocks_ = next_;
    moves_.clear();
    std::ranges::fill(leaving_, 0);
    std::ranges::fill(entering_, 0);
  }

 private:
  struct Move {
    int from;
    int to;
    std::int64_t bytes;
  };

  [[nodiscard]] int rank_of(int member) const { return group_.rank_of(member); }

  const Price& price_of(Part part, Mechanism mechanism, std::int64_t bytes) {
    const auto [known, fresh] = prices_.try_emplace({part, mechanism, bytes});
    Price& price = known->second;
    if (!fresh) return price;
    const bool sums = part == Part::whole_sum || part == Part::half_sum;
    price = pricer_.message(mechanism, bytes, sums || part == Part::exchange);
    if (part == Part::one_way || part == Part::exchange) return price;

    const Link& link = pricer_.link(mechanism);
    const std::optional<Curve>& curve = sums ? link.all_reduce : part == Part::broadcast ? link.broadcast : link.gather;
    if (!curve) {
      pricer_.assume(fmt::format("on '{}', a collective costs only its messages", name_of(mechanism)));
    } else if (part == Part::half_sum) {  // between two ranks, two such rounds make an allreduce
      price.seconds = std::max(curve->seconds(2 * bytes) / 2, curve->seconds(0));
    } else {
      price.seconds = curve->seconds(bytes);
    }
    return price;
  }

  op::Group group_;
  Pricer& pricer_;
  Mechanism slowest_ = Mechanism::shared;
  std::vector<int> nodes_;  // by member, as are the clocks
  std::vector<double> clocks_;
  std::vector<double> next_;
  std::vector<int> leaving_;  // this round's messages, by node
  std::vector<int> entering_;
  std::vector<Move> moves_;
  std::map<std::tuple<Part, Mechanism, std::int64_t>, Price> prices_;
};

/// Recursive doubling, or with `halves` a reduce-scatter and an all-gather. Members beyond a power of two first hand
/// their part to a neighbour, and get the result from it.
void all_reduce(Rounds& rounds, std::int64_t bytes, bool halves) {
  const auto active = static_cast<int>(std::bit_floor(static_cast<unsigned>(rounds.members())));
  const int spare = rounds.members() - active;
  const auto member = [&](int index) { return index < spare ? 2 * index + 1 : index + spare; };
  const auto swap_across = [&](int distance) {
    for (int index = 0; index < active; ++index)
      rounds.add(member(index), member(index ^ distance), halves ? bytes / 2 / distance : bytes);
    rounds.finish(halves ? Part::half_sum : Part::whole_sum);
  };

  for (int index = 0; index < spare; ++index) rounds.add(2 * index, member(index), bytes);
  rounds.finish(Part::one_way);
  for (int distance = 1; distance < active; distance *= 2) swap_across(distance);
  for (int distance = active / 2; halves && distance > 0; distance /= 2) swap_across(distance);
  for (int index = 0; index < spare; ++index) rounds.add(member(index), 2 * index, bytes);
  rounds.finish(Part::one_way);
}

/// A binomial tree, or with `scatters` that tree for a piece each and then an all-gather.
void broadcast(Rounds& rounds, std::int64_t bytes, bool scatters) {
  const int members = rounds.members();
  const auto pieces = [&](int count) { return bytes * count / members; };
  for (auto distance = static_cast<int>(std::bit_floor(members - 1U)); distance > 0; distance /= 2) {
    for (int to = distance; to < members; to += 2 * distance)
      rounds.add(to - distance, to, scatters ? pieces(std::min(distance, members - to)) : bytes);
    rounds.finish(Part::broadcast);
  }
  for (int distance = 1; scatters && distance < members; distance *= 2) {
    for (int from = 0; from < members; ++from) {
      if ((from ^ distance) < members) rounds.add(from, from ^ distance, pieces(distance));
    }
    rounds.finish(Part::exchange);
  }
}

/// A binomial tree.
void gather(Rounds& rounds, std::int64_t bytes) {
  for (int distance = 1; distance < rounds.members(); distance *= 2) {
    for (int from = distance; from < rounds.members(); from += 2 * distance)
      rounds.add(from, from - distance, bytes * std::min(distance, rounds.members() - from));
    rounds.finish(Part::gather);
  }
}

/// Bruck's algorithms, in which the distance doubles. In each round a rank sends all that it has gathered so far or,
/// with `to_all`, half of its pieces.
void pass_on(Rounds& rounds, std::int64_t bytes, bool to_all) {
  const int members = rounds.members();
  for (int distance = 1; distance < members; distance *= 2) {
    const int pieces = std::min(to_all ? members / 2 : distance, members - distance);
    for (int from = 0; from < members; ++from) rounds.add(from, (from + distance) % members, bytes * pieces);
    rounds.finish(Part::exchange);
  }
}

/// Each rank sends to each other in turn, or with `ring` always to the next.
void in_turn(Rounds& rounds, std::int64_t bytes, bool ring) {
  const int members = rounds.members();
  for (int turn = 1; turn < members; ++turn) {
    for (int from = 0; from < members; ++from) rounds.add(from, (from + (ring ? 1 : turn)) % members, bytes);
    rounds.finish(Part::exchange);
  }
}

}  // namespace

CollectiveCost price_collective(const op::Collective& collective, Pricer& pricer) {
  const auto cost_of = [&](bool in_pieces) {
    Rounds rounds(collective.group, pricer);
    if (collective.kind == Kind::gather) {
      gather(rounds, collective.bytes);
    } else if (collective.kind == Kind::all_gather || collective.kind == Kind::all_to_all) {
      const bool to_all = collective.kind == Kind::all_to_all;
      in_pieces ? in_turn(rounds, collective.bytes, !to_all) : pass_on(rounds, collective.bytes, to_all);
    } else if (collective.kind == Kind::broadcast) {
      broadcast(rounds, collective.bytes, in_pieces);
    } else {
      all_reduce(rounds, collective.bytes, in_pieces);
      if (std::has_single_bit(static_cast<unsigned>(rounds.members()))) return rounds.cost();
      // Some members leave early, and so reach the next sooner. What counts in a loop is the time from one to the next.
      const double first = rounds.cost().seconds;
      all_reduce(rounds, collective.bytes, in_pieces);
      return CollectiveCost{rounds.cost().mechanism, rounds.cost().seconds - first};
    }
    return rounds.cost();
  };
  // Libraries cut only long vectors into pieces, and between two ranks that gains nothing.
  constexpr std::int64_t least_cut_bytes = 2048;
  if (collective.kind == Kind::gather || collective.bytes <= least_cut_bytes || collective.group.count <= 2)
    return cost_of(false);
  return std::ranges::min(cost_of(false), cost_of(true), {}, &CollectiveCost::seconds);
}

}  // namespace halocline::detail
