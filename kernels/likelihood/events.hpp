#pragma once

#include <span>

#include <Kokkos_Core.hpp>

#include <halocline/kernels/likelihood/shape.hpp>
#include <halocline/mpi_models/box.hpp>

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

/// Fills `events` from a table with `stride` numbers an event, the first of which are its columns.
template <class Space>
void copy_events(const Space& space, std::span<const double> table, int stride, const Events& events);

}  // namespace halocline::likelihood
