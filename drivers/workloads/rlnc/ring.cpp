#include "ring.hpp"

#include <algorithm>

#include <halocline/mpi_models/shares.hpp>

namespace halocline::drivers::rlnc {

Decomposition deal_learners(Index learners, const Placement& placement) {
  std::vector<std::vector<int>> nodes(node_count(placement));
  for (int rank = 0; rank < std::ssize(placement); ++rank) nodes[placement[rank].node].push_back(rank);

  const Shares of_nodes{.items = learners, .ranks = static_cast<int>(nodes.size())};
  std::vector<Index> sizes;
  std::vector<int> owners;
  for (int node = 0; node < std::ssize(nodes); ++node) {
    std::vector<int>& ranks = nodes[node];
    std::ranges::sort(ranks, {}, [&](int rank) { return std::pair(placement[rank].socket, rank); });
    const Shares of_ranks{.items = of_nodes.count(node), .ranks = static_cast<int>(ranks.size())};
    for (int i = 0; i < std::ssize(ranks); ++i) {
      sizes.push_back(of_ranks.count(i));
      owners.push_back(ranks[i]);
    }
  }
  return Decomposition(std::array{learners}, static_cast<int>(placement.size()), true, 0, {sizes}).with_owners(owners);
}

}  // namespace halocline::drivers::rlnc
