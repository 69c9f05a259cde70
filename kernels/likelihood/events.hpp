#pragma once

#include <algorithm>
#include <memory>
#include <span>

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

/// In place of an execution space: the caller's own thread, which may be inside a dispatch.
struct ThisThread {
  [[nodiscard]] static int concurrency() { return 1; }
};

/// Rows by tile and column; copies share them. It is no View, since a thread inside a dispatch could not make one.
class Tiles {
 public:
  Tiles() = default;
  /// Untouched, so that each page lies near the thread that first writes it.
  Tiles(Index events, int columns);

  [[nodiscard]] Index count() const { return count_; }
  Row& operator()(Index tile, int column) const { return rows_[tile * columns_ + column]; }

 private:
  Index count_ = 0;
  int columns_ = 0;
  std::shared_ptr<Row[]> rows_;  // NOLINT(modernize-avoid-c-arrays)
};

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
