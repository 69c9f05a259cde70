#include "grid_geometry.hpp"

#include <bit>
#include <cstring>

#include <halocline/base/pages.hpp>
#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/block_placement.hpp>

namespace halocline::detail {

HaloShape shape_of(const GridOptions& options) {
  return {.width = options.halo_width,
          .corners = options.corners,
          .past_edges = options.ghosts_past_edges,
          .lower_width = options.lower_width,
          .upper_width = options.upper_width};
}

Decomposition decompose(const Communicator& communicator, std::span<const Index> extents, const GridOptions& options) {
  const std::vector<Decomposition> alternatives =
      Decomposition::alternatives(extents, communicator.size(), options.periodic, options.blocks, options.block_sizes);
  if (!options.node_aware) return alternatives.front();
  return place_blocks(alternatives, communicator.topology().placement, shape_of(options));
}

Decomposition gather_blocks(const Communicator& communicator, std::span<const Index> lo, std::span<const Index> hi,
                            const GridOptions& options) {
  const auto dimensions = static_cast<int>(lo.size());
  const bool has_blocks = options.blocks[0] != 0 || options.blocks[1] != 0 || options.blocks[2] != 0;
  if (has_blocks || !options.block_sizes.empty())
    throw InputError("a grid made from the ranks' own blocks takes no 'blocks' or 'block_sizes'");
  Box own{.hi = {1, 1, 1}};
  std::ranges::copy(lo, own.lo.begin());
  std::ranges::copy(hi, own.hi.begin());
  std::vector<Box> boxes;
  for (const std::string& bytes : communicator.all_gather({reinterpret_cast<const char*>(&own), sizeof own})) {
    std::memcpy(static_cast<void*>(&boxes.emplace_back()), bytes.data(), sizeof own);
  }
  return Decomposition::from_boxes(dimensions, boxes, options.periodic);
}

void check_grid(const Communicator& communicator, const Decomposition& decomposition, const HaloShape& shape,
                int dimensions) {
  if (decomposition.dimensions() != dimensions || decomposition.ranks() != communicator.size()) {
    reject("a {}D grid on {} ranks cannot take a {}D decomposition for {}", dimensions, communicator.size(),
           decomposition.dimensions(), decomposition.ranks());
  }
  check_shape(decomposition, shape);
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
