#include "link_sharing.hpp"

#include <algorithm>
#include <numeric>

namespace halocline::detail {
namespace {

/// When each flow ends, if those of one round that have the same `link_of` start together, and each alone would take
/// its `seconds`.
template <class LinkOf>
std::vector<double> fair_ends(const std::vector<Flow>& flows, double Flow::* seconds, LinkOf link_of) {
  struct Item {
    int round;
    std::uint32_t flow;
    double seconds;
  };
  // A counting sort by link leaves only short runs to compare.
  std::vector<std::uint32_t> ends(link_of(std::ranges::max(flows, {}, link_of)) + 2);
  for (const Flow& flow : flows) ++ends[link_of(flow) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Item> items(flows.size());
  for (std::uint32_t i = 0; i < flows.size(); ++i)
    items[ends[link_of(flows[i])]++] = {flows[i].round, i, flows[i].*seconds};

  std::vector<double> times(flows.size());
  std::size_t begin = 0;
  for (const std::size_t end : ends) {
    std::span<Item> rest = std::span(items).subspan(begin, end - begin);
    begin = end;
    std::ranges::sort(rest, {}, [](const Item& item) { return std::pair(item.round, item.seconds); });
    while (!rest.empty()) {
      auto under_way = std::ranges::upper_bound(rest, rest[0].round, {}, &Item::round) - rest.begin();
      for (double ended_seconds = 0; under_way > 0; --under_way, rest = rest.subspan(1)) {
        times[rest[0].flow] = ended_seconds + static_cast<double>(under_way) * rest[0].seconds;
        ended_seconds += rest[0].seconds;
      }
    }
  }
  return times;
}

}  // namespace

void share_links(std::vector<Flow>& flows, std::span<const int> nodes) {
  if (flows.empty()) return;
  const auto delay = [](double& so_far, double seconds) { so_far = std::max(so_far, seconds); };
  const auto from_rank = fair_ends(flows, &Flow::wire_seconds, [](const Flow& flow) { return flow.from; });
  for (std::size_t i = 0; i < flows.size(); ++i)
    delay(flows[i].leaving_delay, from_rank[i] - flows[i].wire_seconds - flows[i].late_seconds);
  if (std::ranges::max(flows, {}, &Flow::node_seconds).node_seconds == 0) return;

  const auto from_node = fair_ends(flows, &Flow::node_seconds, [&](const Flow& flow) { return nodes[flow.from]; });
  const auto to_node = fair_ends(flows, &Flow::node_seconds, [&](const Flow& flow) { return nodes[flow.to]; });
  const auto to_rank = fair_ends(flows, &Flow::node_seconds, [](const Flow& flow) { return flow.to; });
  for (std::size_t i = 0; i < flows.size(); ++i) {
    Flow& flow = flows[i];
    const double alone = std::max(flow.wire_seconds, flow.node_seconds) + flow.late_seconds;
    delay(flow.leaving_delay, from_node[i] - alone);
    delay(flow.entering_delay, to_node[i] - to_rank[i] + flow.node_seconds - alone);
  }
}

}  // namespace halocline::detail
