#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/walls.hpp>

namespace halocline {
namespace {

constexpr std::array both_sides{Side::lower, Side::upper};

Index width_on(const HaloShape& shape, int axis, Side side) {
  return side == Side::lower ? shape.below(axis) : shape.above(axis);
}

/// The cells of the outermost block that has any.
Index thickness_on(const Decomposition& decomposition, int axis, Side side) {
  const Index cells = decomposition.domain().extent(axis);
  for (Index blocks = 1;; ++blocks) {
    const Index found = side == Side::lower ? decomposition.cut(axis, blocks)
                                            : cells - decomposition.cut(axis, decomposition.blocks()[axis] - blocks);
    if (found > 0) return found;
  }
}

/// One rank's points and ghosts, beside the walls.
class Surroundings {
 public:
  Surroundings(const Decomposition& decomposition, int rank, const HaloShape& shape, const WallNeeds& needs)
      : decomposition_(decomposition),
        shape_(shape),
        needs_(needs),
        padded_(padded_block(decomposition, rank, shape)),
        held_(padded_block(decomposition, rank, {.width = 0, .staggered = shape.staggered})),
        owned_(owned_points(decomposition, rank, shape)) {}

  [[nodiscard]] bool idle() const { return owned_.empty(); }
  [[nodiscard]] WallReads reads(int axis, Side side) const {
    return decomposition_.periodic(axis) ? WallReads::no_condition : needs_[axis][static_cast<int>(side)];
  }

  [[nodiscard]] Wall wall(int axis, Side side) const {
    Box ghosts = shape_.corners ? padded_ : held_;
    for (int later = axis + 1; later < decomposition_.dimensions(); ++later) {
      if (reads(later, Side::lower) != WallReads::no_condition) ghosts.lo[later] = std::max<Index>(ghosts.lo[later], 0);
      if (reads(later, Side::upper) != WallReads::no_condition)
        ghosts.hi[later] = std::min(ghosts.hi[later], points(later));
    }
    const bool lower = side == Side::lower;
    ghosts.lo[axis] = lower ? padded_.lo[axis] : points(axis);
    ghosts.hi[axis] = lower ? 0 : padded_.hi[axis];
    const Index edge = lower ? 0 : points(axis) - 1;
    return {axis, side, ghosts, edge, 2 * edge + (lower ? -1 : 1) * (1 - shared(axis)), points(axis)};
  }

  /// The own points, with the ghosts that follow from them alone.
  [[nodiscard]] Box independent() const {
    Box box = owned_;
    for (int axis = 0; axis < decomposition_.dimensions(); ++axis) {
      if (decomposition_.periodic(axis)) continue;
      const auto has_sources = [&](Side side) {
        return reads(axis, side) <= WallReads::edge ||
               owned_.extent(axis) >= std::min(width_on(shape_, axis, side) + shared(axis), points(axis));
      };
      if (owned_.lo[axis] == 0 && has_sources(Side::lower)) box.lo[axis] = padded_.lo[axis];
      if (owned_.hi[axis] == points(axis) && has_sources(Side::upper)) box.hi[axis] = padded_.hi[axis];
    }
    return box;
  }

 private:
  [[nodiscard]] Index shared(int axis) const { return shape_.staggered[axis] ? 1 : 0; }
  [[nodiscard]] Index points(int axis) const { return decomposition_.domain().extent(axis) + shared(axis); }

  const Decomposition& decomposition_;
  const HaloShape& shape_;
  const WallNeeds& needs_;
  Box padded_;
  Box held_;
  Box owned_;
};

}  // namespace

void check_walls(const Decomposition& decomposition, const HaloShape& shape, const WallNeeds& needs) {
  for (int axis = 0; axis < decomposition.dimensions(); ++axis) {
    for (const Side side : both_sides) {
      const WallReads reads = needs[axis][static_cast<int>(side)];
      if (decomposition.periodic(axis) || reads == WallReads::no_condition) continue;
      refuse_if(!shape.past_edges, "a boundary condition needs a grid with ghosts past its edges");
      const Index width = width_on(shape, axis, side);
      const Index cells = decomposition.domain().extent(axis);
      refuse_if(reads == WallReads::mirrored && cells < width,
                "{} layers of ghosts cannot mirror the {} cell(s) that the grid has along axis {}", width, cells, axis);

      // A thin block finds the images among its ghosts on the other side.
      const Index across = width_on(shape, axis, side == Side::lower ? Side::upper : Side::lower);
      if (reads == WallReads::edge || across >= width) continue;
      const Index thickness = thickness_on(decomposition, axis, side);
      refuse_if(thickness < std::min(width + (shape.staggered[axis] ? 1 : 0), cells),
                "along axis {}, a block of {} cell(s) with {} layer(s) of ghosts towards the inside cannot fill {} at "
                "the wall; give both sides one width",
                axis, thickness, across, width);
    }
  }
}

void find_walls(const Decomposition& decomposition, int rank, const HaloShape& shape, const WallNeeds& needs,
                WallStage stage, std::vector<Wall>& walls) {
  walls.clear();
  const Surroundings around(decomposition, rank, shape, needs);
  if (around.idle()) return;
  const Box independent = around.independent();
  for (int axis = 0; axis < decomposition.dimensions(); ++axis) {
    for (const Side side : both_sides) {
      if (around.reads(axis, side) == WallReads::no_condition) continue;
      const Wall whole = around.wall(axis, side);
      const auto add = [&](const Box& part) {
        if (!part.empty()) walls.emplace_back(whole).ghosts = part;
      };
      if (stage == WallStage::own) {
        add(intersect(whole.ghosts, independent));
      } else {
        for_each_outside(whole.ghosts, independent, add);
      }
    }
  }
}

}  // namespace halocline
