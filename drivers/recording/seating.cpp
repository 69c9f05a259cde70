#include "recording/seating.hpp"

#include <algorithm>
#include <map>

namespace halocline::drivers::recording {

std::vector<PairTraffic> traffic_of(const trace::Recording& recording) {
  std::map<std::pair<int, int>, double> by_pair;
  for (const trace::Message& message : recording.messages)
    by_pair[std::minmax(message.from.rank, message.to.rank)] += static_cast<double>(message.bytes);

  std::vector<double> by_group(recording.groups.size());
  for (const auto& [pattern, mechanism, group, root, bytes, full, sides] : recording.meetings) {
    const bool from_each = pattern >= trace::Pattern::all_gather;
    by_group[group] += static_cast<double>(bytes) * static_cast<double>(from_each ? sides.size() - 1 : 1);
  }
  for (std::size_t group = 0; group < by_group.size(); ++group) {
    const std::vector<int>& ring = recording.groups[group];
    for (std::size_t i = 0; i < ring.size() && by_group[group] > 0; ++i)
      by_pair[std::minmax(ring[i], ring[(i + 1) % ring.size()])] += by_group[group];
  }

  std::vector<PairTraffic> traffic;
  for (const auto& [pair, bytes] : by_pair) traffic.push_back({pair.first, pair.second, bytes});
  return traffic;
}

std::vector<int> seats_of(const Placement& placement) {
  std::vector<int> seats(node_count(placement));
  for (const Seat& seat : placement) ++seats[seat.node];
  return seats;
}

std::vector<int> cyclic_nodes(std::span<const int> seats) {
  std::vector<int> nodes;
  for (int round = 0, rounds = std::ranges::max(seats); round < rounds; ++round) {
    for (int node = 0; node < std::ssize(seats); ++node) {
      if (round < seats[node]) nodes.push_back(node);
    }
  }
  return nodes;
}

std::vector<int> seats_on(std::span<const int> node_of_rank, const Placement& placement) {
  std::vector<std::vector<int>> vacant(node_count(placement));
  for (auto seat = static_cast<int>(placement.size()); seat-- > 0;) vacant[placement[seat].node].push_back(seat);
  std::vector<int> seats;
  for (const int node : node_of_rank) {
    seats.push_back(vacant[node].back());
    vacant[node].pop_back();
  }
  return seats;
}

}  // namespace halocline::drivers::recording
