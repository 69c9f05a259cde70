#include "grid_geometry.hpp"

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

void ask_for_huge_pages(void* memory, std::size_t bytes) { prefer_huge_pages(memory, bytes); }

}  // namespace halocline::detail
