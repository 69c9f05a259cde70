#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/balancing.hpp>
#include <halocline/mpi_models/schedule.hpp>

namespace halocline {
namespace {

constexpr std::array balance_policy_names{"none", "unordered", "ordered"};
constexpr double load_rounding = 1e-9;

/// The time in which the neighbourhood could do all its work, were that divided by speed. A neighbour that is
/// slower and has nothing to give is left out, or it would hide this rank's excess over the other.
double average_seconds(const RankLoad& own, const Sides<std::optional<NeighbourLoad>>& neighbours) {
  double work = own.seconds() * own.speed;
  double speed = own.speed;
  for (const std::optional<NeighbourLoad>& neighbour : neighbours) {
    if (!neighbour || (!neighbour->can_give && neighbour->seconds > own.seconds())) continue;
    work += neighbour->seconds * neighbour->speed;
    speed += neighbour->speed;
  }
  return work / speed;
}

bool may_take(const RankLoad& own, const std::optional<NeighbourLoad>& neighbour) {
  if (!neighbour || !neighbour->move_seconds) return neighbour.has_value();
  const double seconds = own.seconds();
  return seconds - neighbour->seconds > 2 * std::hypot(own.noise * seconds, neighbour->noise * neighbour->seconds);
}

/// The lower neighbour is offered the front, and the higher one the back.
std::deque<ChunkLoad> line_up(BalancePolicy policy, const RankLoad& own, Index round) {
  std::deque<ChunkLoad> line(own.chunks.begin(), own.chunks.end());
  if (policy != BalancePolicy::unordered || line.empty()) return line;
  std::mt19937_64 dice(static_cast<std::uint64_t>(line.front().id) << 20 ^ round);
  for (std::size_t i = 1; i < line.size(); ++i) std::swap(line[i], line[dice() % (i + 1)]);
  return line;
}

/// The fewest chunks from that side of the line whose move pays; 0 if none do. Light ones at the end thus shield no
/// heavy ones behind them.
std::size_t paying_run(const std::deque<ChunkLoad>& line, int side, double seconds, double speed,
                       const NeighbourLoad& neighbour) {
  double here = seconds;
  double there = neighbour.seconds;
  double cost = load_rounding * seconds;
  for (std::size_t count = 1; count < line.size() && there < seconds; ++count) {
    const ChunkLoad& chunk = line[side == 0 ? count - 1 : line.size() - count];
    here -= chunk.seconds / speed;
    there += chunk.seconds / neighbour.speed;
    if (neighbour.move_seconds) cost += neighbour.move_seconds(chunk.bytes);
    if (seconds - std::max(here, there) > cost) return count;
  }
  return 0;
}

void carry_out(const std::vector<ChunkMove>& moves, std::vector<RankLoad>& ranks) {
  std::map<int, std::vector<ChunkLoad>> arrivals;
  std::map<int, std::set<Index>> departures;
  for (const auto& [id, from, to] : moves) {
    arrivals[to].push_back(*std::ranges::lower_bound(ranks[from].chunks, id, {}, &ChunkLoad::id));
    departures[from].insert(id);
  }
  for (const auto& gone : departures)
    std::erase_if(ranks[gone.first].chunks, [&](const ChunkLoad& chunk) { return gone.second.contains(chunk.id); });
  for (const auto& [rank, chunks] : arrivals) {
    ranks[rank].chunks.insert(ranks[rank].chunks.end(), chunks.begin(), chunks.end());
    std::ranges::sort(ranks[rank].chunks, {}, &ChunkLoad::id);
  }
}

double relative_deviation(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return mean > 0 ? std::sqrt(squares / count) / mean : 0;
}

}  // namespace

std::string_view name_of(BalancePolicy policy) { return balance_policy_names[static_cast<std::size_t>(policy)]; }

BalancePolicy parse_balance_policy(std::string_view name) {
  const auto found = std::ranges::find(balance_policy_names, name);
  if (found == balance_policy_names.end()) reject("'{}' is not a policy; they are none, unordered and ordered", name);
  return static_cast<BalancePolicy>(found - balance_policy_names.begin());
}

double RankLoad::seconds() const {
  double work = 0;
  for (const ChunkLoad& chunk : chunks) work += chunk.seconds;
  return work / speed + background_seconds;
}

Sides<std::vector<Index>> choose_moves(BalancePolicy policy, const RankLoad& own,
                                       const Sides<std::optional<NeighbourLoad>>& neighbours, Index round) {
  Sides<std::vector<Index>> moves;
  const double average = average_seconds(own, neighbours);
  double seconds = own.seconds();
  if (policy == BalancePolicy::none || seconds <= average) return moves;

  std::deque<ChunkLoad> line = line_up(policy, own, round);
  Sides<double> theirs{};
  for (const int side : {0, 1}) theirs[side] = may_take(own, neighbours[side]) ? neighbours[side]->seconds : HUGE_VAL;
  const auto try_move = [&](int side) {
    if (theirs[side] >= average * (1 - load_rounding)) return false;
    NeighbourLoad neighbour = *neighbours[side];
    neighbour.seconds = theirs[side];
    const std::size_t count = paying_run(line, side, seconds, own.speed, neighbour);
    for (std::size_t i = 0; i < count; ++i) {
      const ChunkLoad chunk = side == 0 ? line.front() : line.back();
      side == 0 ? line.pop_front() : line.pop_back();
      moves[side].push_back(chunk.id);
      seconds -= chunk.seconds / own.speed;
      theirs[side] += chunk.seconds / neighbour.speed;
    }
    return count > 0;
  };
  while (line.size() > 1 && seconds > average * (1 + load_rounding)) {
    const int idler = theirs[1] < theirs[0] * (1 - load_rounding) ? 1 : 0;
    if (!try_move(idler) && !try_move(1 - idler)) break;
  }
  return moves;
}

std::function<double(std::int64_t bytes)> move_cost(const Machine& machine, const Seat& a, const Seat& b) {
  const Link* const link = machine.link_for(mechanism_between(a, b, Transport::message));
  if (link == nullptr) return {};
  return [link, copies = machine.compute_samples(copy_kind)](std::int64_t bytes) {
    const auto size = static_cast<double>(bytes);
    return link->one_way.seconds(bytes) + (copies.empty() ? 0 : 2 * size * seconds_per_unit(copies, 1, 2 * size));
  };
}

std::vector<ChunkMove> play_round(BalancePolicy policy, std::vector<RankLoad>& ranks, Index round,
                                  const Placement& placement, const Machine* machine) {
  std::vector<ChunkMove> moves;
  for (int rank = 0; rank < std::ssize(ranks); ++rank) {
    const Sides<int> peers{rank - 1, rank + 1};
    Sides<std::optional<NeighbourLoad>> neighbours;
    for (const int side : {0, 1}) {
      const int peer = peers[side];
      if (peer < 0 || peer == std::ssize(ranks)) continue;
      neighbours[side] = NeighbourLoad::of(ranks[peer]);
      if (machine != nullptr) neighbours[side]->move_seconds = move_cost(*machine, placement[rank], placement[peer]);
    }
    const Sides<std::vector<Index>> chosen = choose_moves(policy, ranks[rank], neighbours, round);
    for (const int side : {0, 1}) {
      for (const Index id : chosen[side]) moves.push_back({id, rank, peers[side]});
    }
  }
  carry_out(moves, ranks);
  return moves;
}

LoadSpread spread_of(std::span<const double> rank_seconds) {
  std::vector<double> averages;
  for (std::size_t rank = 0; rank < rank_seconds.size(); ++rank) {
    const auto near = rank_seconds.first(std::min(rank + 2, rank_seconds.size())).subspan(rank > 0 ? rank - 1 : 0);
    averages.push_back(std::reduce(near.begin(), near.end()) / static_cast<double>(near.size()));
  }
  return {relative_deviation(rank_seconds), relative_deviation(averages)};
}

}  // namespace halocline
