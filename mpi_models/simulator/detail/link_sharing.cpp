#include "link_sharing.hpp"

#include <algorithm>
#include <numeric>

namespace halocline::detail {
namespace {

/// Calls end(flow, time) for each flow. Those of one round that have the same `link_of` start together, and each alone
/// would take its `seconds`.
template <class LinkOf, class End>
void for_each_fair_end(std::vector<Flow>& flows, double Flow::* seconds, LinkOf link_of, End end) {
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

  std::size_t begin = 0;
  for (const std::size_t next : ends) {
    std::span<Item> rest = std::span(items).subspan(begin, next - begin);
    begin = next;
    std::ranges::sort(rest, {}, [](const Item& item) { return std::pair(item.round, item.seconds); });
    while (!rest.empty()) {
      auto under_way = std::ranges::upper_bound(rest, rest[0].round, {}, &Item::round) - rest.begin();
      for (double ended_seconds = 0; under_way > 0; --under_way, rest = rest.subspan(1)) {
        end(flows[rest[0].flow], ended_seconds + static_cast<double>(under_way) * rest[0].seconds);
        ended_seconds += rest[0].seconds;
      }
    }
  }
}

}  // namespace

void share_links(std::vector<Flow>& flows, std::span<const int> nodes) {
  if (flows.empty()) return;
  const auto alone = [](const Flow& flow) {
    return std::max(flow.wire_seconds, flow.node_seconds) + flow.late_seconds;
  };
  for_each_fair_end(
      flows, &Flow::wire_seconds, [](const Flow& flow) { return flow.from; },
      [](Flow& flow, double end) { flow.leaving_delay = std::max(end - flow.wire_seconds - flow.late_seconds, 0.0); });
  if (std::ranges::max(flows, {}, &Flow::node_seconds).node_seconds == 0) return;

  for_each_fair_end(
      flows, &Flow::node_seconds, [&](const Flow& flow) { return nodes[flow.from]; },
      [&](Flow& flow, double end) { flow.leaving_delay = std::max(end - alone(flow), flow.leaving_delay); });
  // All that the receiving node's link adds, less the part of the receiver's own messages.
  for_each_fair_end(
      flows, &Flow::node_seconds, [&](const Flow& flow) { return nodes[flow.to]; },
      [](Flow& flow, double end) { flow.entering_delay = end; });
  for_each_fair_end(
      flows, &Flow::node_seconds, [](const Flow& flow) { return flow.to; },
      [&](Flow& flow, double end) {
        flow.entering_delay = std::max(flow.entering_delay - end + flow.node_seconds - alone(flow), 0.0);
      });
}

}  // namespace halocline::detail
