#include <algorithm>
#include <cstring>

#include <halocline/base/refusal.hpp>
#include <halocline/comm/any_grid.hpp>
#include <halocline/mpi_models/block_placement.hpp>

namespace halocline {
namespace {

HaloShape shape_in(const GridOptions& options) {
  return {.width = options.halo_width,
          .corners = options.corners,
          .past_edges = options.ghosts_past_edges,
          .lower_width = options.lower_width,
          .upper_width = options.upper_width};
}

Decomposition decompose(const Communicator& communicator, std::span<const Index> extents, const GridOptions& options) {
  std::vector<Decomposition> alternatives =
      Decomposition::alternatives(extents, communicator.size(), options.periodic, options.blocks, options.block_sizes);
  if (options.cut_last_axis_first) {
    const auto worse = std::ranges::find_if(
        alternatives, [&](const Decomposition& other) { return other.surface() != alternatives.front().surface(); });
    std::ranges::sort(alternatives.begin(), worse, {}, &Decomposition::blocks);
  }
  if (!options.node_aware) return alternatives.front();
  return place_blocks(alternatives, communicator.topology().placement, shape_in(options));
}

std::string describe_grid(const Decomposition& decomposition, const HaloShape& shape) {
  std::vector<std::string> axes;
  for (int axis = 0; axis < decomposition.dimensions(); ++axis) {
    axes.push_back(fmt::format("{} {}cells in {} block(s) with {}+{} ghosts", decomposition.domain().extent(axis),
                               decomposition.periodic(axis) ? "periodic " : "", decomposition.blocks()[axis],
                               shape.below(axis), shape.above(axis)));
  }
  return fmt::format("[{}]{}{}", joined(axes, "; "), shape.corners ? " and corners" : "",
                     shape.past_edges ? "" : ", none past its edges");
}

}  // namespace

AnyGrid::AnyGrid(const Communicator& communicator, std::span<const Index> extents, const GridOptions& options)
    : AnyGrid(communicator, decompose(communicator, extents, options), shape_in(options)) {}

AnyGrid::AnyGrid(Communicator communicator, Decomposition decomposition, const HaloShape& shape)
    : communicator_(std::move(communicator)), decomposition_(std::move(decomposition)), shape_(shape) {
  refuse_if(decomposition_.ranks() != communicator_.size(), "a grid on {} ranks cannot take a decomposition for {}",
            communicator_.size(), decomposition_.ranks());
  check_shape(decomposition_, shape_);
}

AnyGrid AnyGrid::from_own_block(const Communicator& communicator, std::span<const Index> lo, std::span<const Index> hi,
                                const GridOptions& options) {
  communicator.agree([&] {
    refuse_if(lo.empty() || lo.size() > max_dimensions || hi.size() != lo.size(),
              "a block has 1 to 3 dimensions, but its corners have {} and {}", lo.size(), hi.size());
    refuse_if(options.blocks != 0 || !options.block_sizes.empty(),
              "a grid made from the ranks' own blocks takes no 'blocks' or 'block_sizes'");
  });
  Box own{.hi = {1, 1, 1}};
  std::ranges::copy(lo, own.lo.begin());
  std::ranges::copy(hi, own.hi.begin());
  std::vector<Box> boxes;
  for (const std::string& bytes : communicator.all_gather({reinterpret_cast<const char*>(&own), sizeof own})) {
    std::memcpy(static_cast<void*>(&boxes.emplace_back()), bytes.data(), sizeof own);
  }
  return {communicator, Decomposition::from_boxes(static_cast<int>(lo.size()), boxes, options.periodic),
          shape_in(options)};
}

AnyGrid AnyGrid::staggered(const PerAxis<bool>& axes) const {
  AnyGrid grid = *this;
  grid.shape_.staggered = axes;
  return grid;
}

Box AnyGrid::domain() const {
  Box points = decomposition_.domain();
  for (int axis = 0; axis < dimensions(); ++axis)
    points.hi[axis] += shape_.staggered[axis] && !decomposition_.periodic(axis) ? 1 : 0;
  return points;
}

void AnyGrid::check_agreed() const {
  const std::string ours = describe_grid(decomposition_, shape_);
  const std::string roots = communicator_.broadcast(ours);
  communicator_.agree([&] {
    refuse_if(ours != roots, "the grid has {} on rank 0, but {} on rank {}", roots, ours, communicator_.rank());
  });
}

}  // namespace halocline
