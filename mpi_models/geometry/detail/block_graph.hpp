#pragma once

#include <array>
#include <vector>

#include <halocline/mpi_models/decomposition.hpp>

namespace halocline::detail {

/// The node of each block, in C order.
using NodeMap = std::vector<int>;

/// A decomposition's blocks, in C order, and the faces between them.
class BlockGraph {
 public:
  /// A face weighs its area times its axis's `weight`.
  BlockGraph(const Decomposition& decomposition, PerAxis<Index> weight);

  /// The weight of the faces between nodes.
  [[nodiscard]] double cut(const NodeMap& nodes) const;

  /// Swaps blocks between nodes to lower the cut, in `attempts` steps.
  [[nodiscard]] NodeMap improve(NodeMap nodes, int attempts) const;

 private:
  /// Calls visit(block, other, weight) once for each face. A weight is a whole number, so that sums are exact.
  template <class Visit>
  void for_each_face(const Visit& visit) const;

  /// The blocks at one position along an axis.
  struct Layer {
    double thickness = 0;
    Index to_next = 0;  ///< From one of them to the nearest block with cells above it, in C order; 0 for none.
  };

  std::array<std::vector<Layer>, max_dimensions> layers_;
  std::array<double, max_dimensions> weights_{};
};

}  // namespace halocline::detail
