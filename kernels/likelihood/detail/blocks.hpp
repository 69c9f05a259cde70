#pragma once

#include <halocline/kernels/likelihood/events.hpp>
#include <halocline/kernels/spaces.hpp>

#include "common/detail/share_out.hpp"

#define HALOCLINE_FOR_EACH_SPACE_AND_THREAD(action) HALOCLINE_FOR_EACH_SPACE(action) action(ThisThread)

namespace halocline::likelihood {

/// Calls visit(worker, item) for each item. A worker has mostly the same ones at each call.
template <class Space, class Visit>
void for_each_item(const char* label, const Space& space, Index items, const Visit& visit) {
  detail::share_out(label, space, space.concurrency(), items, visit);
}

template <class Visit>
void for_each_item(const char* /*label*/, const ThisThread& /*space*/, Index items, const Visit& visit) {
  for (Index item = 0; item < items; ++item) visit(0, item);
}

/// Calls visit(worker, first tile, end) for each block.
template <class Space, class Visit>
void for_each_block(const char* label, const Space& space, Index events, const Visit& visit) {
  const Index tiles = divide_up(events, tile_events);
  for_each_item(label, space, divide_up(events, block_events), [&](int worker, Index block) {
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

}  // namespace halocline::likelihood
