#pragma once

#include <span>

#include <halocline/comm/communicator.hpp>
#include <halocline/comm/grid_options.hpp>

namespace halocline::detail {

HaloShape shape_of(const GridOptions& options);

/// Does not communicate.
Decomposition decompose(const Communicator& communicator, std::span<const Index> extents, const GridOptions& options);

/// Collective. This rank has the cells from `lo` up to `hi`.
Decomposition gather_blocks(const Communicator& communicator, std::span<const Index> lo, std::span<const Index> hi,
                            const GridOptions& options);

/// Throws InputError unless the three suit each other and a grid of `dimensions`.
void check_grid(const Communicator& communicator, const Decomposition& decomposition, const HaloShape& shape,
                int dimensions);

// For a policy over `box`, whose first axis is the fastest if `left`.
Point host_tile(const Box& box, int dimensions, bool left);
/// Throws InputError if a GPU cannot launch so long an axis.
Point device_tile(const Box& box, int dimensions, bool left);

/// Before it is first touched.
void ask_for_huge_pages(void* memory, std::size_t bytes);

}  // namespace halocline::detail
