#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/block_placement.hpp>

#include "detail/block_graph.hpp"

namespace halocline {
namespace {

using detail::BlockGraph;
using detail::NodeMap;

// How far the search goes. These keep it to milliseconds for small jobs, and linear in the ranks for large ones.
constexpr std::size_t max_alternatives = 6;
constexpr double max_surface_ratio = 1.5;
constexpr std::size_t max_walks = 8;
constexpr int max_swapping_ranks = 256;
constexpr int swaps_per_rank = 1500;

/// A way through all blocks: up and down strips that run along one axis. Nodes take consecutive runs of it, so each
/// gets about a box, and exactly one if the strips' section divides its ranks and all divides the grid.
struct Walk {
  std::array<int, max_dimensions> axes{};  ///< The strips run along the first.
  Point strips{1, 1, 1};                   ///< How many lie side by side along each axis.
  double estimate = 0;                     ///< Of the cut.
};

std::vector<Walk> promising_walks(const Decomposition& decomposition, PerAxis<Index> weight, Index nodes) {
  const Point& blocks = decomposition.blocks();
  const auto cut_along = [&](int axis, double pieces) {
    const double cuts = pieces <= 1 ? 0 : pieces - (decomposition.periodic(axis) ? 0 : 1);
    return cuts * static_cast<double>(weight[axis]) / static_cast<double>(decomposition.domain().extent(axis));
  };
  const auto add_best = [](std::vector<Walk> found, std::vector<Walk>& walks) {
    std::ranges::sort(found, {}, [](const Walk& walk) { return std::tuple(walk.estimate, walk.axes, walk.strips); });
    std::copy_n(found.begin(), std::min(found.size(), max_walks), std::back_inserter(walks));
  };

  // The estimate ignores ragged ends, so walks that have none compete among themselves.
  std::vector<Walk> exact;
  std::vector<Walk> ragged;
  for (int along = 0; along < decomposition.dimensions(); ++along) {
    const int first = (along + 1) % max_dimensions;
    const int second = (along + 2) % max_dimensions;
    for (Index i = 1; i <= std::min(blocks[first], nodes); ++i) {
      for (Index j = 1; j <= std::min(blocks[second], divide_up(nodes, i)); ++j) {
        Walk walk{.axes = {along, first, second}};
        walk.strips[first] = i;
        walk.strips[second] = j;
        walk.estimate = cut_along(along, static_cast<double>(nodes) / static_cast<double>(i * j)) +
                        cut_along(first, static_cast<double>(i)) + cut_along(second, static_cast<double>(j));
        const bool divides = blocks[first] % i == 0 && blocks[second] % j == 0 && nodes % (i * j) == 0 &&
                             blocks[along] % (nodes / (i * j)) == 0;
        (divides ? exact : ragged).push_back(walk);
      }
    }
  }
  std::vector<Walk> walks;
  add_best(std::move(exact), walks);
  add_best(std::move(ragged), walks);
  return walks;
}

/// `seats` holds each node once for each of its ranks, in the order in which they take their blocks.
NodeMap follow(const Walk& walk, const Point& blocks, const std::vector<int>& seats) {
  const auto [along, first, second] = walk.axes;
  const auto to_and_fro = [](Index step, Index count, Index lap) { return lap % 2 == 0 ? step : count - 1 - step; };
  NodeMap nodes = seats;
  auto seat = seats.begin();
  for (Index lap = 0; lap < walk.strips[first] * walk.strips[second]; ++lap) {
    Point at{};
    at[first] = lap / walk.strips[second];
    at[second] = to_and_fro(lap % walk.strips[second], walk.strips[second], at[first]);
    const Box strip = piece_of({.hi = blocks}, walk.strips, at);
    for (Index step = 0; step < blocks[along]; ++step) {
      at[along] = to_and_fro(step, blocks[along], lap);
      for (at[first] = strip.lo[first]; at[first] < strip.hi[first]; ++at[first]) {
        for (at[second] = strip.lo[second]; at[second] < strip.hi[second]; ++at[second]) {
          nodes[ravel(at, blocks)] = *seat++;
        }
      }
    }
  }
  return nodes;
}

NodeMap nodes_of(const Decomposition& decomposition, const Placement& placement) {
  if (std::ssize(placement) != decomposition.ranks())
    reject("the grid has {} ranks and the placement {}", decomposition.ranks(), placement.size());
  NodeMap nodes(placement.size());
  for (int rank = 0; rank < decomposition.ranks(); ++rank) {
    nodes[ravel(decomposition.position_of(rank), decomposition.blocks())] = placement[rank].node;
  }
  return nodes;
}

/// The larger nodes first, so that what the search finds does not depend on how the launcher numbered them.
std::vector<int> seats_by_size(const Placement& placement) {
  std::vector<int> sizes(node_count(placement));
  std::vector<int> seats;
  for (const Seat& seat : placement) ++sizes[seats.emplace_back(seat.node)];
  std::ranges::sort(seats, {}, [&](int node) { return std::pair(-sizes[node], node); });
  return seats;
}

/// The best map found, and its cut.
std::pair<NodeMap, double> search(const Decomposition& decomposition, const Placement& placement,
                                  PerAxis<Index> weight) {
  const BlockGraph graph(decomposition, weight);
  std::pair<NodeMap, double> best{{}, HUGE_VAL};
  const auto consider = [&](NodeMap nodes) {
    if (const double cut = graph.cut(nodes); cut < best.second) best = {std::move(nodes), cut};
  };
  const NodeMap present = nodes_of(decomposition, placement);
  const int nodes = node_count(placement);
  if (nodes > 1 && nodes < decomposition.ranks()) {
    const std::vector<int> seats = seats_by_size(placement);
    for (const Walk& walk : promising_walks(decomposition, weight, nodes)) {
      consider(follow(walk, decomposition.blocks(), seats));
    }
    if (decomposition.ranks() <= max_swapping_ranks)
      consider(graph.improve(best.first, swaps_per_rank * decomposition.ranks()));
  }
  if (const double cut = graph.cut(present); cut <= best.second) best = {present, cut};
  return best;
}

/// Each node's blocks go, in C order, to its ranks by socket.
std::vector<int> owners_for(const NodeMap& nodes, const Placement& placement) {
  std::vector<int> blocks(nodes.size());
  std::iota(blocks.begin(), blocks.end(), 0);
  std::vector<int> ranks = blocks;
  std::ranges::sort(blocks, {}, [&](int block) { return std::pair(nodes[block], block); });
  std::ranges::sort(ranks, {},
                    [&](int rank) { return std::tuple(placement[rank].node, placement[rank].socket, rank); });
  std::vector<int> owners(nodes.size());
  for (std::size_t i = 0; i < owners.size(); ++i) owners[blocks[i]] = ranks[i];
  return owners;
}

}  // namespace

Index network_surface(const Decomposition& decomposition, const Placement& placement) {
  const NodeMap nodes = nodes_of(decomposition, placement);
  return static_cast<Index>(BlockGraph(decomposition, 1).cut(nodes));
}

Decomposition place_blocks(std::span<const Decomposition> alternatives, const Placement& placement,
                           const HaloShape& shape) {
  if (alternatives.empty()) throw InputError("there is no decomposition to place");
  const Decomposition& first = alternatives.front();
  check_shape(first, shape);
  PerAxis<Index> weight;
  for (int axis = 0; axis < first.dimensions(); ++axis) weight[axis] = shape.below(axis) + shape.above(axis);

  const Decomposition* chosen = &first;
  auto best = search(first, placement, weight);
  for (const Decomposition& other : alternatives.subspan(1, std::min(alternatives.size(), max_alternatives) - 1)) {
    if (best.second == 0 || other.surface() > max_surface_ratio * first.surface()) break;
    if (auto found = search(other, placement, weight); found.second < best.second) {
      best = std::move(found);
      chosen = &other;
    }
  }
  return chosen->with_owners(owners_for(best.first, placement));
}

}  // namespace halocline
