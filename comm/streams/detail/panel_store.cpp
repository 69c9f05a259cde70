#include "panel_store.hpp"

#include <algorithm>

#include <halocline/base/pages.hpp>

namespace halocline::detail {
namespace {

/// Maps another rank's pages now, so that reading them later takes no faults.
void visit_pages(std::span<std::byte> bytes) {
  constexpr std::size_t page_bytes = 4096;
  for (std::size_t offset = 0; offset < bytes.size(); offset += page_bytes)
    static_cast<void>(std::atomic_ref(bytes[offset]).load(std::memory_order_acquire));
}

}  // namespace

PanelStore::PanelStore(const Communicator& communicator, const PanelStream& stream, bool wants_window)
    : stream_(stream) {
  const int rank = communicator.rank();
  const CommunicatorState& state = communicator.state();
  const Placement& placement = state.topology.placement;

  const Chain wished(placement, [&](int) { return wants_window; });
  const bool hosts = wished.leads(rank) && wished.station_of(rank).size() > 1;
  heap_.emplace(state, hosts ? bytes_for(wished, rank) : 0, wants_window);
  std::vector<std::int64_t> has_window(state.topology.nodes.size());
  has_window[placement[rank].node] = hosts && heap_->allocate(bytes_for(wished, rank)) ? 1 : 0;
  state.all.all_reduce(has_window, Reduction::max);
  chain_.emplace(placement, [&](int node) { return has_window[node] != 0; });

  const Station& station = chain_->station_of(rank);
  const std::size_t bytes = bytes_for(*chain_, station.front());
  communicator.agree([&] {
    if (station.size() > 1) {
      counts_ = heap_->address(state.node_ranks[station.front()], 0);
    } else {
      std::size_t room = bytes + count_bytes;
      own_ = std::make_unique_for_overwrite<std::byte[]>(room);  // NOLINT(modernize-avoid-c-arrays)
      void* start = own_.get();
      counts_ = static_cast<std::byte*>(std::align(count_bytes, bytes, start, room));
    }
    if (!chain_->leads(rank)) return;
    prefer_huge_pages(counts_, bytes);
    std::fill_n(counts_, bytes, std::byte{});
    std::atomic_thread_fence(std::memory_order_release);
  });
  std::atomic_thread_fence(std::memory_order_acquire);
  panels_ = std::span(counts_, bytes).subspan(station.size() * count_bytes);
  if (!chain_->leads(rank)) visit_pages(panels_);
  state.node.barrier();  // before anything is written to them
}

std::size_t PanelStore::bytes_for(const Chain& chain, int leader) const {
  return chain.station_of(leader).size() * count_bytes + chain.held_bytes(leader, stream_);
}

std::span<std::byte> PanelStore::panel(Index index) const {
  const Index slot = std::ssize(panels_) == stream_.bytes ? index : index % Chain::slots;
  return panels_.subspan(slot * stream_.panel_bytes, stream_.bytes_of(index));
}

PanelStore::Count PanelStore::count_of(std::size_t member) const {
  return Count(*reinterpret_cast<Index*>(counts_ + member * count_bytes));
}

}  // namespace halocline::detail
