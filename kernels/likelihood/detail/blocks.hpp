#pragma once

#include <halocline/kernels/likelihood/events.hpp>

#include "common/detail/share_out.hpp"

namespace halocline::likelihood {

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

}  // namespace halocline::likelihood
