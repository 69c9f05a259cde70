#include <halocline/base/pages.hpp>
#include <halocline/kernels/likelihood/events.hpp>

#include "detail/blocks.hpp"

namespace halocline::likelihood {

Tiles::Tiles(Index events, int columns)
    : count_(divide_up(events, tile_events)), columns_(columns), rows_(new Row[count_ * columns]) {
  prefer_huge_pages(rows_.get(), count_ * columns * sizeof(Row));
}

Events::Events(Index events, int observable_count, bool with_weights)
    : count(events), observables(observable_count), weighted(with_weights), tiles(count, columns()) {}

template <class Space>
void copy_events(const Space& space, std::span<const double> table, int stride, const Events& events) {
  for_each_tile("halocline::likelihood::copy_events", space, events.count, [&](int, Index tile) {
    for (int i = 0; i < tile_events; ++i) {
      const Index event = std::min(tile * tile_events + i, events.count - 1);
      for (int column = 0; column < events.columns(); ++column)
        events.tiles(tile, column)[i] = table[event * stride + column];
    }
  });
}

#define HALOCLINE_INSTANTIATE(Space) \
  template void copy_events(const Space&, std::span<const double>, int, const Events&);
HALOCLINE_FOR_EACH_SPACE_AND_THREAD(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

}  // namespace halocline::likelihood
