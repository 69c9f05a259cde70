#include "block_graph.hpp"

#include <random>

namespace halocline::detail {
namespace {

constexpr Index none = -1;

/// For each block along the axis, the nearest with cells in `direction`, if that is another.
std::vector<Index> neighbours_along(const Decomposition& decomposition, int axis, int direction) {
  const Index count = decomposition.blocks()[axis];
  std::vector<Index> filled;
  for (Index block = 0; block < count; ++block) {
    if (decomposition.cut(axis, block) < decomposition.cut(axis, block + 1)) filled.push_back(block);
  }
  if (direction < 0) std::ranges::reverse(filled);
  if (decomposition.periodic(axis) && filled.size() > 1) filled.push_back(filled.front());
  std::vector<Index> neighbours(count, none);
  for (std::size_t i = 1; i < filled.size(); ++i) neighbours[filled[i - 1]] = filled[i];
  return neighbours;
}

}  // namespace

BlockGraph::BlockGraph(const Decomposition& decomposition, PerAxis<Index> weight) {
  std::vector<std::pair<int, std::vector<Index>>> sides;
  for (int axis = 0; axis < decomposition.dimensions(); ++axis) {
    for (const int direction : {-1, +1}) sides.emplace_back(axis, neighbours_along(decomposition, axis, direction));
  }
  const Point& counts = decomposition.blocks();
  for (int block = 0; block < decomposition.ranks(); ++block) {
    const Point position = unravel(block, counts);
    const Box box = decomposition.block_of(decomposition.rank_at(position));
    for (const auto& [axis, neighbours] : sides) {
      if (box.empty() || neighbours[position[axis]] == none) continue;
      Point other = position;
      other[axis] = neighbours[position[axis]];
      const Index area = box.cells() / box.extent(axis);
      faces_.push_back(
          {static_cast<int>(ravel(other, counts)), static_cast<double>(area) * static_cast<double>(weight[axis])});
    }
    first_face_.push_back(faces_.size());
  }
}

double BlockGraph::cut_round(int block, const NodeMap& nodes) const {
  double weight = 0;
  for (const Face& face : faces_of(block)) weight += nodes[face.other] == nodes[block] ? 0 : face.weight;
  return weight;
}

double BlockGraph::cut(const NodeMap& nodes) const {
  double twice = 0;
  for (int block = 0; block < std::ssize(nodes); ++block) twice += cut_round(block, nodes);
  return twice / 2;
}

/// Threshold accepting: annealing without its exponential, whose last bit might differ between the ranks' libraries.
NodeMap BlockGraph::improve(NodeMap nodes, int attempts) const {
  if (faces_.empty()) return nodes;
  const double heaviest = std::ranges::max(faces_, {}, &Face::weight).weight;
  std::minstd_rand engine;
  const auto below = [&](std::size_t count) { return static_cast<int>(engine() % count); };

  NodeMap best = nodes;
  double excess = 0;  // of `nodes` over `best`
  for (int left = attempts; left > 0; --left) {
    const int a = below(nodes.size());
    const int b = below(nodes.size());
    if (nodes[a] == nodes[b]) continue;
    // A face between the two counts twice, both before and after.
    const double before = cut_round(a, nodes) + cut_round(b, nodes);
    std::swap(nodes[a], nodes[b]);
    const double change = cut_round(a, nodes) + cut_round(b, nodes) - before;
    if (change > heaviest * below(5) * left / attempts) {
      std::swap(nodes[a], nodes[b]);
      continue;
    }
    excess += change;
    if (excess >= 0) continue;
    best = nodes;
    excess = 0;
  }
  return best;
}

}  // namespace halocline::detail
