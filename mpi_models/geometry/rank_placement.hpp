#pragma once

// Which ranks should share a node, by what they send each other.

#include <span>
#include <vector>

namespace halocline {

/// Either way between two ranks. A pair may be listed many times.
struct PairTraffic {
  int a = 0;
  int b = 0;
  double weight = 0;  ///< Such as bytes.
};

/// A node for each rank, with `seats[n]` ranks on node n, so that little traffic leaves the nodes. It is a heuristic,
/// and gives the ranks in order unless it finds better. Throws InputError if a pair names a rank that has no seat.
std::vector<int> place_by_traffic(std::span<const PairTraffic> traffic, std::span<const int> seats);

/// The weight of the pairs whose ranks are on different nodes.
double traffic_between_nodes(std::span<const PairTraffic> traffic, std::span<const int> node_of_rank);

}  // namespace halocline
