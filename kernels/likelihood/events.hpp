#pragma once

#include <span>

#include <Kokkos_Core.hpp>

#include <halocline/mpi_models/box.hpp>

#include "likelihood/shape.hpp"
#include "src/share_out.hpp"

namespace halocline::likelihood {

/// Sums are rounded only within a block of this many consecutive events, and no block is split over ranks or threads.
inline constexpr Index block_events = 1024;
inline constexpr Index block_tiles = block_events / tile_events;

/// Blocks are dealt to the ranks in turn, which needs no count of the events beforehand.
struct Deal {
  int rank = 0;
  int ranks = 1;

  [[nodiscard]] int owner(Index event) const { return static_cast<int>(event / block_events % ranks); }
  [[nodiscard]] Index global(Index local) const {
    return (local / block_events * ranks + rank) * block_events + local % block_events;
  }
  /// This rank's number of events.
  [[nodiscard]] Index share(Index total) const {
    const Index round = block_events * ranks;
    return total / round * block_events + std::clamp<Index>(total % round - rank * block_events, 0, block_events);
  }
};

/// Rows by tile and column.
using Tiles = Kokkos::View<Row**, Kokkos::LayoutRight, Kokkos::HostSpace>;

/// Untouched, so that each page lies near the thread that first writes it.
Tiles allocate_tiles(const std::string& label, Index events, int columns);

/// One rank's events. The last tile is filled up with copies of the last event.
struct Events {
  Index count = 0;
  int observables = 0;
  bool weighted = false;
  Tiles tiles;  ///< The observables, then any weight.

  Events() = default;
  /// Allocates, and leaves the values to the caller.
  Events(Index events, int observable_count, bool with_weights);

  [[nodiscard]] int columns() const { return observables + (weighted ? 1 : 0); }
  [[nodiscard]] double& operator()(Index event, int column) const {
    return tiles(event / tile_events, column)[event % tile_events];
  }
  /// How many of a tile's events are real.
  [[nodiscard]] int filled(Index tile) const {
    return static_cast<int>(std::min<Index>(count - tile * tile_events, tile_events));
  }
};

/// Calls visit(worker, first tile, end) for each block. A worker has mostly the same blocks at each call.
template <class Space, class Visit>
void for_each_block(const char* label, const Space& space, Index events, const Visit& visit) {
  const Index blocks = divide_up(events, block_events);
  const Index tiles = divide_up(events, tile_events);
  detail::share_out(label, space, space.concurrency(), blocks, [&](int worker, Index block) {
    visit(worker, block * block_tiles, std::min((block + 1) * block_tiles, tiles));
  });
}

/// Calls visit(worker, tile) for each tile, block by block.
template <class Space, class Visit>
void for_each_tile(const char* label, const Space& space, Index events, const Visit& visit) {
  for_each_block(label, space, events, [&](int worker, Index first, Index end) {
    for (Index tile = first; tile < end; ++tile) visit(worker, tile);
  });
}

/// Fills `events` from a table with `stride` numbers an event, the first of which are its columns.
template <class Space>
void copy_events(const Space& space, std::span<const double> table, int stride, const Events& events);

}  // namespace halocline::likelihood
