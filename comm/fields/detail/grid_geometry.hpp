#pragma once

#include <cstddef>

#include <halocline/mpi_models/box.hpp>

namespace halocline::detail {

/// Throws InputError unless they are equal.
void check_dimensions(int of_decomposition, int of_grid);

// For a policy over `box`, whose first axis is the fastest if `left`.
Point host_tile(const Box& box, int dimensions, bool left);
/// Throws InputError if a GPU cannot launch so long an axis.
Point device_tile(const Box& box, int dimensions, bool left);

/// Before it is first touched.
void ask_for_huge_pages(void* memory, std::size_t bytes);

}  // namespace halocline::detail
