#include "outline.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <unordered_map>
#include <utility>

#include "device_kernels.hpp"

namespace halocline::detail {

Outline::Outline(int rank, Blocks blocks, const std::vector<PerAxis<bool>>& staggerings)
    : rank_(rank), blocks_(std::move(blocks)) {
  const Decomposition& decomposition = blocks_->decomposition;
  const auto phases_with = [&](const PerAxis<bool>& staggered) {
    return halo_phases(decomposition, rank, shape_with(staggered), blocks_->order);
  };
  // The cells' peers come first and the others by position, so that no field's order depends on the plan's others.
  const std::vector<HaloPhase> of_cells = phases_with(false);
  std::vector<std::map<Point, int>> others(of_cells.size());
  for (const PerAxis<bool>& staggered : staggerings) {
    for (auto found = others.begin(); const HaloPhase& phase : phases_with(staggered)) {
      for (const Neighbour& peer : phase) found->emplace(decomposition.position_of(peer.rank), peer.rank);
      ++found;
    }
  }
  for (std::size_t phase = 0; phase < of_cells.size(); ++phase) {
    const std::size_t first = peers_.size();
    for (const Neighbour& peer : of_cells[phase]) {
      peers_.push_back(peer.rank);
      others[phase].erase(decomposition.position_of(peer.rank));
    }
    for (const auto& entry : others[phase]) peers_.push_back(entry.second);
    phases_.push_back({first, peers_.size()});
  }
}

Outline::Outline(int rank, const std::vector<IndexNeighbour>& neighbours)
    : rank_(rank), phases_{{0, neighbours.size()}} {
  Index sent = 0;
  for (const IndexNeighbour& peer : neighbours) {
    peers_.push_back(peer.rank);
    listed_trades_.push_back({peer.rank, {add_list(peer.sends, sent)}, {add_list(peer.receives, 0)}});
    sent += std::ssize(peer.sends);
  }
}

CellSet Outline::add_list(const std::vector<Index>& items, Index position) {
  CellSet set{.position = position};
  Index first = items.empty() ? 0 : items.front();
  if (std::ranges::adjacent_find(items, [](Index a, Index b) { return b != a + 1; }) != items.end()) {
    first = 0;
    set.list = std::ssize(lists_);
    lists_.insert(lists_.end(), items.begin(), items.end());
    std::vector<Index> sorted = items;
    std::ranges::sort(sorted);
    set.repeats = std::ranges::adjacent_find(sorted) != sorted.end();
  }
  set.part.box = set.part.receiver = {{first, 0, 0}, {first + std::ssize(items), 1, 1}};
  return set;
}

HaloShape Outline::shape_with(const PerAxis<bool>& staggered) const {
  HaloShape shape = blocks_->shape;
  shape.staggered = staggered;
  return shape;
}

std::vector<Trade> Outline::trades(const PerAxis<bool>& staggered) const {
  if (!blocks_) return listed_trades_;
  const HaloShape shape = shape_with(staggered);
  const Point origin = padded_block(blocks_->decomposition, rank_, shape).lo;
  const auto local = [&](const std::vector<HaloPart>& parts) {
    std::vector<CellSet> sets;
    for (const auto& [box, receiver] : parts)
      sets.push_back({{relative_to(box, origin), relative_to(receiver, origin)}});
    return sets;
  };
  std::vector<Trade> trades;
  for (const int peer : peers_) trades.push_back({.rank = peer});
  auto range = phases_.begin();
  for (const auto& phase : halo_parts(blocks_->decomposition, rank_, shape, blocks_->order)) {
    const auto candidates = std::span(trades).subspan(range++->first);
    for (const auto& [peer, sends, receives] : phase)
      *std::ranges::find(candidates, peer, &Trade::rank) = {peer, local(sends), local(receives)};
  }
  return trades;
}

std::vector<Index> Outline::chains() const {
  std::vector<Index> chains;
  std::unordered_map<Index, Index> latest;  // position, by item
  for (const Trade& trade : listed_trades_) {
    const CellSet& set = trade.sends.front();
    for (Index i = 0; i < set.part.box.cells(); ++i) {
      const Index item = set.list == Copy::no_list ? set.part.box.lo[0] + i : lists_[set.list + i];
      const Index position = std::ssize(chains);
      const auto [entry, first] = latest.try_emplace(item, position);
      if (!first) chains[std::exchange(entry->second, position)] += 2 * position;
      chains.push_back(first ? 0 : CopyTable::follows);
    }
  }
  return chains;
}

}  // namespace halocline::detail
