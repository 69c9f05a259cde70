#include <algorithm>
#include <map>

#include <halocline/mpi_models/trace/schedule.hpp>

namespace halocline::trace {

std::vector<PairTraffic> traffic_of(const Recording& recording) {
  std::map<std::pair<int, int>, double> by_pair;
  for (const Message& message : recording.messages)
    by_pair[std::minmax(message.from.rank, message.to.rank)] += static_cast<double>(message.bytes);

  std::vector<double> by_group(recording.groups.size());
  for (const Meeting& meeting : recording.meetings) {
    using enum Pattern;
    const auto bytes = static_cast<double>(meeting.bytes);
    const auto is = [&](auto... patterns) { return ((meeting.pattern == patterns) || ...); };
    if (is(gather, scatter) && meeting.root >= 0) {
      for (const Side& side : meeting.sides) by_pair[std::minmax(side.rank, meeting.root)] += bytes;
    } else {
      by_group[meeting.group] +=
          is(all_gather, all_to_all, reduce_scatter) ? bytes * static_cast<double>(meeting.sides.size() - 1) : bytes;
    }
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

}  // namespace halocline::trace
