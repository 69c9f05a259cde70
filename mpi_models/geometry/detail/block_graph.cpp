#include "block_graph.hpp"

#include <algorithm>
#include <random>
#include <utility>

namespace halocline::detail {

BlockGraph::BlockGraph(const Decomposition& decomposition, PerAxis<Index> weight) {
  Index stride = 1;
  for (int axis = max_dimensions - 1; axis >= 0; --axis) {
    std::vector<Layer>& layers = layers_[axis];
    std::vector<Index> filled;
    for (Index at = 0; at < decomposition.blocks()[axis]; ++at) {
      layers.push_back({static_cast<double>(decomposition.cut(axis, at + 1) - decomposition.cut(axis, at))});
      if (layers.back().thickness > 0) filled.push_back(at);
    }
    if (filled.size() > 1 && decomposition.periodic(axis)) filled.push_back(filled.front());
    for (std::size_t i = 1; i < filled.size(); ++i)
      layers[filled[i - 1]].to_next = stride * (filled[i] - filled[i - 1]);
    weights_[axis] = static_cast<double>(weight[axis]);
    stride *= std::ssize(layers);
  }
}

template <class Visit>
void BlockGraph::for_each_face(const Visit& visit) const {
  static_assert(max_dimensions == 3);
  Index block = 0;
  for (const Layer& x : layers_[0]) {
    for (const Layer& y : layers_[1]) {
      for (const Layer& z : layers_[2]) {
        if (x.thickness * y.thickness * z.thickness > 0) {
          if (x.to_next != 0) visit(block, block + x.to_next, weights_[0] * y.thickness * z.thickness);
          if (y.to_next != 0) visit(block, block + y.to_next, weights_[1] * x.thickness * z.thickness);
          if (z.to_next != 0) visit(block, block + z.to_next, weights_[2] * x.thickness * y.thickness);
        }
        ++block;
      }
    }
  }
}

double BlockGraph::cut(const NodeMap& nodes) const {
  double cut = 0;
  for_each_face([&](Index block, Index other, double weight) {
    if (nodes[block] != nodes[other]) cut += weight;
  });
  return cut;
}

/// Threshold accepting: annealing without its exponential, whose last bit might differ between the ranks' libraries.
NodeMap BlockGraph::improve(NodeMap nodes, int attempts) const {
  std::vector<std::vector<std::pair<Index, double>>> faces(nodes.size());
  double heaviest = -1;
  for_each_face([&](Index block, Index other, double weight) {
    faces[block].emplace_back(other, weight);
    faces[other].emplace_back(block, weight);
    heaviest = std::max(heaviest, weight);
  });
  if (heaviest < 0) return nodes;
  const auto cut_round = [&](int block) {
    double cut = 0;
    for (const auto& [other, weight] : faces[block]) cut += nodes[other] == nodes[block] ? 0 : weight;
    return cut;
  };
  std::minstd_rand engine;
  const auto below = [&](std::size_t count) { return static_cast<int>(engine() % count); };

  NodeMap best = nodes;
  double excess = 0;  // of `nodes` over `best`
  for (int left = attempts; left > 0; --left) {
    const int a = below(nodes.size());
    const int b = below(nodes.size());
    if (nodes[a] == nodes[b]) continue;
    // A face between the two counts twice, both before and after.
    const double before = cut_round(a) + cut_round(b);
    std::swap(nodes[a], nodes[b]);
    const double change = cut_round(a) + cut_round(b) - before;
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
