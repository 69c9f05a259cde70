#include "arrangement.hpp"

#include <climits>

namespace halocline::stencil {

Decomposition with_wall_ghosts(const Decomposition& decomposition, const Point& reach) {
  const Box domain = decomposition.domain();
  std::vector<Box> boxes;
  for (int rank = 0; rank < decomposition.ranks(); ++rank) {
    Box& box = boxes.emplace_back(decomposition.block_of(rank));
    for (int axis = 0; axis < decomposition.dimensions() && !box.empty(); ++axis) {
      if (decomposition.periodic(axis)) continue;
      box.hi[axis] += (box.hi[axis] == domain.hi[axis] ? 2 : 1) * reach[axis];
      box.lo[axis] += box.lo[axis] == 0 ? 0 : reach[axis];
    }
  }
  const PerAxis<bool> periodic{decomposition.periodic(0), decomposition.periodic(1), decomposition.periodic(2)};
  return Decomposition::from_boxes(decomposition.dimensions(), boxes, periodic);
}

int held_depth(const Setting& setting, const Form& form) {
  Index depth = INT_MAX;
  for (int axis = 0; axis < form.dimensions; ++axis) {
    if (form.reach[axis] == 0) continue;
    const Index held = std::min(setting.shape.below(axis), setting.shape.above(axis)) / form.reach[axis];
    if (held == 0 || exchanges_along(setting.decomposition, axis)) depth = std::min(depth, held);
  }
  return static_cast<int>(depth);
}

Arrangement arrange(const Setting& setting, const Job& job, int depth, bool keeps_ghosts) {
  Arrangement arrangement{storage_for(job, setting.decomposition, depth), uses_tiles(job, depth), keeps_ghosts, depth,
                          halo_shape(job.form, depth)};
  HaloShape& shape = arrangement.shape;
  shape.past_edges = keeps_ghosts || !arrangement.tiled;
  const auto any_rule = [](const WallRule& /*rule*/) { return true; };
  if (shape.past_edges && !setting.shape.past_edges &&
      any_wall(job.form, setting.decomposition, Walls<double>{}, any_rule))
    arrangement.storage = Storage::apart;
  for (int axis = 0; axis < job.form.dimensions; ++axis) {
    if (!exchanges_along(setting.decomposition, axis)) shape.width[axis] = job.form.reach[axis];
  }
  if (arrangement.storage == Storage::whole) {
    const bool corners = shape.corners;
    shape = setting.shape;
    shape.corners = corners;
  }
  return arrangement;
}

}  // namespace halocline::stencil
