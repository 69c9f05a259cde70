#include "grid_geometry.hpp"

#include <bit>
#include <span>

#include <halocline/base/pages.hpp>
#include <halocline/base/refusal.hpp>

namespace halocline::detail {

void check_dimensions(int of_decomposition, int of_grid) {
  refuse_if(of_decomposition != of_grid, "a {}D grid cannot take a {}D decomposition", of_grid, of_decomposition);
}

/// Whole rows, which vectorise.
Point host_tile(const Box& box, int dimensions, bool left) {
  Point tile{2, 2, 2};
  const int fastest = left ? 0 : dimensions - 1;
  tile[fastest] = std::max<Index>(box.extent(fastest), 1);
  return tile;
}

/// A block of threads, as long as can be along the fastest axis. CUDA limits the blocks along all axes but the first,
/// and Kokkos 3 would drop a launch with more of them in silence.
Point device_tile(const Box& box, int dimensions, bool left) {
  constexpr Point most_threads{256, 256, 64};
  constexpr Index most_blocks = 65535;
  const auto power_of_two = [](Index least) {
    return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(least)));
  };
  const Point extents = box.extents();
  Point tile{1, 1, 1};
  for (int axis = 1; axis < dimensions; ++axis) tile[axis] = power_of_two(divide_up(box.extent(axis), most_blocks));
  refuse_if(tile[1] * tile[2] > most_threads[0] || tile[2] > most_threads[2],
            "a GPU cannot launch a policy over {} points; put the longest axis first",
            joined(std::span(extents).first(dimensions), "x"));
  for (int pace = 0; pace < dimensions; ++pace) {
    const int axis = left ? pace : dimensions - 1 - pace;
    const Index room = most_threads[0] / Box{.hi = tile}.cells() * tile[axis];
    tile[axis] = std::min({room, most_threads[axis], power_of_two(box.extent(axis))});
  }
  return tile;
}

void ask_for_huge_pages(void* memory, std::size_t bytes) { prefer_huge_pages(memory, bytes); }

}  // namespace halocline::detail
