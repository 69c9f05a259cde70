// Recursive bisection from several starts, and then the same refinement between each two nodes that talk. Partitioning
// libraries only come near the parts' sizes, and a node has no spare core.

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/rank_placement.hpp>

namespace halocline {
namespace {

using Neighbours = std::vector<std::pair<int, double>>;
using Graph = std::vector<Neighbours>;

/// Some ranks, in two sides of fixed sizes.
class Bisection {
 public:
  /// The first `left` of the `ranks` are on one side to begin with.
  Bisection(const Graph& whole, std::span<const int> ranks, std::size_t left) : graph_(ranks.size()), left_(left) {
    std::map<int, int> vertex_of;
    for (const int rank : ranks) vertex_of.emplace(rank, vertex_of.size());
    for (std::size_t vertex = 0; vertex < ranks.size(); ++vertex) {
      for (const auto& [peer, weight] : whole[ranks[vertex]]) {
        if (const auto found = vertex_of.find(peer); found != vertex_of.end())
          graph_[vertex].emplace_back(found->second, weight);
      }
      best_.push_back(vertex < left ? 0 : 1);
    }
    sides_ = best_;
    first_cut_ = least_cut_ = cut();
    refine();
  }

  /// Also tries sides that grow from so many ranks.
  void search(std::size_t seeds) {
    seeds = std::min(seeds, graph_.size());
    for (std::size_t seed = 0; seed < seeds && least_cut_ > 0; ++seed) {
      grow(static_cast<int>(seed * graph_.size() / seeds));
      refine();
    }
  }

  /// Puts the ranks of the first side first.
  void reorder(std::span<int> ranks) const {
    std::vector<int> sorted;
    for (const int side : {0, 1}) {
      for (std::size_t vertex = 0; vertex < ranks.size(); ++vertex) {
        if (best_[vertex] == side) sorted.push_back(ranks[vertex]);
      }
    }
    std::ranges::copy(sorted, ranks.begin());
  }

  [[nodiscard]] bool gained() const { return least_cut_ < first_cut_; }

 private:
  static constexpr double rounding = 1e-9;

  [[nodiscard]] double cut() const {
    double sum = 0;
    for (std::size_t vertex = 0; vertex < graph_.size(); ++vertex) {
      for (const auto& [peer, weight] : graph_[vertex]) sum += sides_[vertex] < sides_[peer] ? weight : 0;
    }
    return sum;
  }

  /// Makes every vertex free to move once.
  void unlock() {
    losses_.assign(graph_.size(), 0);
    for (auto& queue : free_) queue.clear();
    for (int vertex = 0; vertex < std::ssize(graph_); ++vertex) {
      for (const auto& [peer, weight] : graph_[vertex])
        losses_[vertex] += sides_[vertex] == sides_[peer] ? weight : -weight;
      free_[sides_[vertex]].emplace(losses_[vertex], vertex);
    }
  }

  /// Returns what the cut grows by.
  double move(int vertex) {
    free_[sides_[vertex]].erase({losses_[vertex], vertex});
    sides_[vertex] ^= 1;
    for (const auto& [peer, weight] : graph_[vertex]) {
      auto entry = free_[sides_[peer]].extract({losses_[peer], peer});
      if (entry.empty()) continue;
      entry.value().first = losses_[peer] += sides_[peer] == sides_[vertex] ? 2 * weight : -2 * weight;
      free_[sides_[peer]].insert(std::move(entry));
    }
    return losses_[vertex];
  }

  [[nodiscard]] int cheapest(int side) const { return free_[side].begin()->second; }

  void grow(int seed) {
    std::ranges::fill(sides_, 1);
    unlock();
    for (std::size_t taken = 0; taken < left_; ++taken) move(taken == 0 ? seed : cheapest(1));
  }

  /// Kernighan and Lin: swap the cheapest pairs, even at a loss, and keep as many swaps as did best.
  void refine() {
    for (double gain = 1; gain > 0;) {
      unlock();
      const double before = cut();
      std::vector<int> moved;
      std::size_t kept = 0;
      gain = 0;
      for (double so_far = 0; !free_[0].empty() && !free_[1].empty();) {
        const int first = free_[0].begin()->first <= free_[1].begin()->first ? 0 : 1;
        for (const int side : {first, 1 - first}) so_far -= move(moved.emplace_back(cheapest(side)));
        if (so_far <= gain + rounding * before) continue;
        gain = so_far;
        kept = moved.size();
      }
      for (const int vertex : std::span(moved).subspan(kept)) sides_[vertex] ^= 1;
      if (before == 0) break;
    }
    if (const double found = cut(); found < least_cut_ * (1 - rounding)) {
      least_cut_ = found;
      best_ = sides_;
    }
  }

  Graph graph_;
  std::size_t left_;
  std::vector<char> best_;
  double first_cut_ = 0;
  double least_cut_ = 0;
  std::vector<char> sides_;
  std::vector<double> losses_;                            // what moving each would add to the cut
  std::array<std::set<std::pair<double, int>>, 2> free_;  // by side
};

/// `ranks` fill the seats in their order, which it changes.
void bisect(const Graph& graph, std::span<int> ranks, std::span<const int> seats) {
  constexpr std::size_t seeds = 8;
  if (seats.size() < 2) return;
  const std::span<const int> first = seats.first(seats.size() / 2);
  const std::size_t left = std::reduce(first.begin(), first.end());
  Bisection bisection(graph, ranks, left);
  bisection.search(seeds);
  bisection.reorder(ranks);
  bisect(graph, ranks.first(left), first);
  bisect(graph, ranks.subspan(left), seats.subspan(first.size()));
}

std::vector<int> seat_in_order(std::span<const int> order, std::span<const int> seats) {
  std::vector<int> node_of(order.size());
  for (int node = 0; node < std::ssize(seats); order = order.subspan(seats[node++])) {
    for (const int rank : order.first(seats[node])) node_of[rank] = node;
  }
  return node_of;
}

/// One round over the pairs of nodes that talk most. Returns whether it gained.
bool trade(const Graph& graph, std::vector<int>& order, std::span<const int> seats) {
  constexpr std::size_t pairs_a_node = 8;
  const std::vector<int> node_of = seat_in_order(order, seats);
  std::map<std::pair<int, int>, double> between;
  for (std::size_t rank = 0; rank < graph.size(); ++rank) {
    for (const auto& [peer, weight] : graph[rank]) {
      if (node_of[rank] < node_of[peer]) between[{node_of[rank], node_of[peer]}] += weight;
    }
  }
  std::vector<std::pair<std::pair<int, int>, double>> pairs(between.begin(), between.end());
  std::ranges::sort(pairs, {}, [](const auto& pair) { return std::pair(-pair.second, pair.first); });
  pairs.resize(std::min(pairs.size(), pairs_a_node * seats.size()));
  std::vector<int> starts(seats.size());
  std::exclusive_scan(seats.begin(), seats.end(), starts.begin(), 0);

  bool gained = false;
  for (const auto& [nodes, weight] : pairs) {
    const std::span one = std::span(order).subspan(starts[nodes.first], seats[nodes.first]);
    const std::span other = std::span(order).subspan(starts[nodes.second], seats[nodes.second]);
    std::vector<int> both(one.begin(), one.end());
    both.insert(both.end(), other.begin(), other.end());
    const Bisection bisection(graph, both, one.size());
    bisection.reorder(both);
    gained = gained || bisection.gained();
    std::ranges::copy(std::span(both).first(one.size()), one.begin());
    std::ranges::copy(std::span(both).last(other.size()), other.begin());
  }
  return gained;
}

/// Renumbers nodes of equal size in the order of their first ranks.
std::vector<int> by_lowest_rank(std::vector<int> nodes, std::span<const int> seats) {
  std::map<int, std::vector<int>> unused;  // by size
  for (auto node = static_cast<int>(seats.size()); node-- > 0;) unused[seats[node]].push_back(node);
  std::vector<int> renamed(seats.size(), -1);
  for (int& node : nodes) {
    if (renamed[node] < 0) {
      renamed[node] = unused[seats[node]].back();
      unused[seats[node]].pop_back();
    }
    node = renamed[node];
  }
  return nodes;
}

Graph graph_of(std::span<const PairTraffic> traffic, int ranks) {
  std::vector<std::map<int, double>> sums(ranks);
  for (const auto& [a, b, weight] : traffic) {
    if (std::min(a, b) < 0 || std::max(a, b) >= ranks || !(weight >= 0))
      reject("{} ranks cannot have a traffic of {} between {} and {}", ranks, weight, a, b);
    if (a == b) continue;
    sums[a][b] += weight;
    sums[b][a] += weight;
  }
  Graph graph;
  for (const auto& neighbours : sums) graph.emplace_back(neighbours.begin(), neighbours.end());
  return graph;
}

}  // namespace

std::vector<int> place_by_traffic(std::span<const PairTraffic> traffic, std::span<const int> seats) {
  constexpr int most_rounds = 8;
  constexpr std::size_t ranks_in_extra_starts = 512;
  if (seats.empty() || std::ranges::min(seats) < 1) throw InputError("each node must have a seat");
  std::vector<int> in_order(std::reduce(seats.begin(), seats.end()));
  std::iota(in_order.begin(), in_order.end(), 0);
  const Graph graph = graph_of(traffic, static_cast<int>(in_order.size()));

  std::vector<int> best = seat_in_order(in_order, seats);
  std::vector<int> order = in_order;
  std::minstd_rand dice;
  const std::size_t starts = 2 + std::min<std::size_t>(ranks_in_extra_starts / order.size(), 30);
  for (std::size_t start = 0; start < starts; ++start) {
    for (std::size_t i = 1; start > 1 && i < order.size(); ++i) std::swap(order[i], order[dice() % (i + 1)]);
    if (start % 2 == 1) bisect(graph, order, seats);
    for (int round = 0; round < most_rounds && trade(graph, order, seats);) ++round;
    std::vector<int> nodes = seat_in_order(order, seats);
    if (traffic_between_nodes(traffic, nodes) < traffic_between_nodes(traffic, best)) best = std::move(nodes);
  }
  return by_lowest_rank(std::move(best), seats);
}

double traffic_between_nodes(std::span<const PairTraffic> traffic, std::span<const int> node_of_rank) {
  double sum = 0;
  for (const auto& [a, b, weight] : traffic) sum += node_of_rank[a] != node_of_rank[b] ? weight : 0;
  return sum;
}

}  // namespace halocline
