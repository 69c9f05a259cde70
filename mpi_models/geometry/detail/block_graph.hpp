#pragma once

#include <span>
#include <vector>

#include <halocline/mpi_models/decomposition.hpp>

namespace halocline::detail {

/// The node of each block, in C order.
using NodeMap = std::vector<int>;

/// A decomposition's blocks, in C order, and the faces between them.
class BlockGraph {
 public:
  struct Face {
    int other = 0;
    double weight = 0;  ///< A whole number, so that sums are exact.
  };

  /// A face weighs its area times its axis's `weight`.
  BlockGraph(const Decomposition& decomposition, PerAxis<Index> weight);

  [[nodiscard]] std::span<const Face> faces_of(int block) const {
    return std::span(faces_).subspan(first_face_[block], first_face_[block + 1] - first_face_[block]);
  }

  /// The weight of the faces between nodes.
  [[nodiscard]] double cut(const NodeMap& nodes) const;

  /// Swaps blocks between nodes to lower the cut, in `attempts` steps.
  [[nodiscard]] NodeMap improve(NodeMap nodes, int attempts) const;

 private:
  [[nodiscard]] double cut_round(int block, const NodeMap& nodes) const;

  std::vector<std::size_t> first_face_{0};
  std::vector<Face> faces_;
};

}  // namespace halocline::detail
