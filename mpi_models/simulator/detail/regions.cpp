#include "regions.hpp"

#include <algorithm>

namespace halocline::detail {
namespace {

template <class Visit>
void for_each_peer(const Program& program, const Visit& visit) {
  for (const Operation& operation : program) {
    if (const auto* const send = std::get_if<op::Send>(&operation)) visit(send->peer);
    if (const auto* const receive = std::get_if<op::Receive>(&operation)) visit(receive->peer);
    if (const auto* const repeat = std::get_if<op::Repeat>(&operation)) for_each_peer(repeat->body, visit);
  }
}

}  // namespace

std::vector<int> ranks_around(std::span<const int> centres, int nodes, const Schedule& schedule,
                              const Placement& placement) {
  std::vector<std::vector<int>> ranks_on(node_count(placement));
  for (int rank = 0; rank < std::ssize(placement); ++rank) ranks_on[placement[rank].node].push_back(rank);

  std::vector<bool> taken(ranks_on.size());
  std::vector<int> queue;
  const auto take = [&](int node) {
    if (taken[node] || std::ssize(queue) >= nodes) return;
    taken[node] = true;
    queue.push_back(node);
  };
  std::ranges::for_each(centres, take);
  for (std::size_t next = 0; next < queue.size() && std::ssize(queue) < nodes; ++next) {
    for (const int rank : ranks_on[queue[next]]) {
      for_each_peer(schedule.program_of(rank), [&](int peer) {
        if (peer >= 0 && peer < std::ssize(placement)) take(placement[peer].node);
      });
    }
  }

  std::vector<int> ranks;
  for (const int node : queue) ranks.insert(ranks.end(), ranks_on[node].begin(), ranks_on[node].end());
  std::ranges::sort(ranks);
  return ranks;
}

}  // namespace halocline::detail
