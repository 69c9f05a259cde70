#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/halo_geometry.hpp>

namespace halocline {
namespace {

/// Along one axis: a range of our cells or ghosts, and the block at the other end.
struct Overlap {
  Index block;
  Index lo;
  Index hi;
  int side;  // where the receiver's ghosts lie: -1 below its block, +1 above, 0 level with it
};

using Overlaps = std::vector<Overlap>;

enum class Role : std::uint8_t { send, receive };

/// One rank's view of one axis. Blocks past a periodic edge are images of the real ones, a period further on.
class Axis {
 public:
  Axis(const Decomposition& decomposition, int axis, Index own, const HaloShape& shape)
      : decomposition_(decomposition),
        axis_(axis),
        own_(own),
        below_(axis < decomposition.dimensions() ? shape.below(axis) : 0),
        above_(axis < decomposition.dimensions() ? shape.above(axis) : 0) {}

  /// Our own range, with the ghosts that exist if `padded`.
  [[nodiscard]] Overlap level(bool padded) const {
    Overlap range{.block = own_,
                  .lo = start(own_) - (padded ? below_ : 0),
                  .hi = start(own_ + 1) + (padded ? above_ : 0),
                  .side = 0};
    if (!decomposition_.periodic(axis_)) {
      range.lo = std::max<Index>(range.lo, 0);
      range.hi = std::min(range.hi, period());
    }
    return range;
  }

  /// Nearest block first, which is the same order for sender and receiver.
  void add_side(int side, Role role, Overlaps& overlaps) const {
    const int direction = role == Role::receive ? side : -side;
    const Index width = side < 0 ? below_ : above_;
    for (Index other = own_ + direction; exists(other); other += direction) {
      if (start(other) == start(other + 1)) continue;
      const Index receiver = role == Role::receive ? own_ : other;
      const Index owner = role == Role::receive ? other : own_;
      const Index ghosts = side < 0 ? start(receiver) - width : start(receiver + 1);
      const Index lo = std::max(ghosts, start(owner));
      const Index hi = std::min(ghosts + width, start(owner + 1));
      if (lo >= hi) return;
      overlaps.push_back({.block = wrap(other), .lo = lo, .hi = hi, .side = side});
    }
  }

 private:
  [[nodiscard]] Index count() const { return decomposition_.blocks()[axis_]; }
  [[nodiscard]] Index period() const { return decomposition_.domain().extent(axis_); }
  [[nodiscard]] bool real(Index block) const { return block >= 0 && block < count(); }
  [[nodiscard]] Index wrap(Index block) const { return real(block) ? block : (block % count() + count()) % count(); }
  [[nodiscard]] bool exists(Index block) const { return decomposition_.periodic(axis_) || real(block); }
  [[nodiscard]] Index start(Index block) const {
    return (real(block) ? 0 : (block - wrap(block)) / count() * period()) + decomposition_.cut(axis_, wrap(block));
  }

  const Decomposition& decomposition_;
  int axis_;
  Index own_;
  Index below_;
  Index above_;
};

/// Builds a phase from `overlaps_along(axis, role)`: each combination of one overlap an axis is a box.
template <class OverlapsAlong>
HaloPhase combine(const Decomposition& decomposition, bool corners, OverlapsAlong overlaps_along) {
  HaloPhase phase;
  phase.reserve(std::size_t{2} * max_dimensions);
  const auto neighbour = [&](int rank) -> Neighbour& {
    const auto found = std::ranges::find(phase, rank, &Neighbour::rank);
    return found != phase.end() ? *found : phase.emplace_back(Neighbour{.rank = rank});
  };
  for (const Role role : {Role::send, Role::receive}) {
    const std::array along{overlaps_along(0, role), overlaps_along(1, role), overlaps_along(2, role)};
    for (const Overlap& a : along[0]) {
      for (const Overlap& b : along[1]) {
        for (const Overlap& c : along[2]) {
          const int axes_crossed = std::abs(a.side) + std::abs(b.side) + std::abs(c.side);
          if (axes_crossed == 0 || (axes_crossed > 1 && !corners)) continue;
          Neighbour& peer = neighbour(decomposition.rank_at({a.block, b.block, c.block}));
          (role == Role::send ? peer.sends : peer.receives).push_back({{a.lo, b.lo, c.lo}, {a.hi, b.hi, c.hi}});
        }
      }
    }
  }
  return phase;
}

/// The part of `cells` that is beyond `reach` from the ghosts that an exchange fills, along the axes that `counts`.
template <class Counts>
Box out_of_reach(const Decomposition& decomposition, int rank, const Box& cells, const HaloShape& reach,
                 Counts counts) {
  const Box block = decomposition.block_of(rank);
  Box part = cells;
  for (int axis = 0; axis < decomposition.dimensions(); ++axis) {
    if (!counts(axis)) continue;
    const bool wraps = decomposition.periodic(axis);
    if (wraps || block.lo[axis] > 0) part.lo[axis] = block.lo[axis] + reach.below(axis);
    if (wraps || block.hi[axis] < decomposition.domain().hi[axis]) part.hi[axis] = block.hi[axis] - reach.above(axis);
  }
  part = intersect(part, cells);
  return part.empty() ? Box{cells.lo, cells.lo} : part;
}

}  // namespace

void check_shape(const Decomposition& decomposition, const HaloShape& shape) {
  for (int axis = 0; axis < decomposition.dimensions(); ++axis) {
    if (const Index width = std::min(shape.below(axis), shape.above(axis)); width < 0)
      reject("the halo width along axis {} is {}; it cannot be negative", axis, width);
  }
}

std::vector<HaloPhase> halo_phases(const Decomposition& decomposition, int rank, const HaloShape& shape,
                                   HaloOrder order) {
  const int dimensions = decomposition.dimensions();
  check_shape(decomposition, shape);
  const bool idle = decomposition.block_of(rank).empty();
  const Point position = decomposition.position_of(rank);
  const auto view = [&](int axis) { return Axis(decomposition, axis, position[axis], shape); };
  std::vector<HaloPhase> phases;
  const auto add_phase = [&](auto overlaps_along) {
    phases.push_back(idle ? HaloPhase{} : combine(decomposition, shape.corners, overlaps_along));
  };

  if (order == HaloOrder::together) {
    add_phase([&](int axis, Role role) {
      Overlaps overlaps;
      overlaps.reserve(3);
      overlaps.push_back(view(axis).level(false));
      for (const int side : {+1, -1}) view(axis).add_side(side, role, overlaps);
      return overlaps;
    });
    return phases;
  }
  for (int moving = 0; moving < dimensions; ++moving) {
    for (const int side : {+1, -1}) {
      add_phase([&](int axis, Role role) {
        if (axis != moving) return Overlaps{view(axis).level(shape.corners && axis < moving)};
        Overlaps overlaps;
        view(axis).add_side(side, role, overlaps);
        return overlaps;
      });
    }
  }
  return phases;
}

Box padded_block(const Decomposition& decomposition, int rank, const HaloShape& shape) {
  Box block = decomposition.block_of(rank);
  for (int axis = 0; axis < decomposition.dimensions(); ++axis) {
    block.lo[axis] -= shape.below(axis);
    block.hi[axis] += shape.above(axis);
    if (shape.past_edges || decomposition.periodic(axis)) continue;
    block.lo[axis] = std::max<Index>(block.lo[axis], 0);
    block.hi[axis] = std::min(block.hi[axis], decomposition.domain().hi[axis]);
  }
  return block;
}

Box independent_part(const Decomposition& decomposition, int rank, const Box& cells, PerAxis<Index> reach) {
  return out_of_reach(decomposition, rank, cells, {.width = reach},
                      [&](int axis) { return decomposition.filled_blocks(axis) > 1; });
}

Box interior_of(const Decomposition& decomposition, int rank, const HaloShape& shape) {
  return out_of_reach(decomposition, rank, decomposition.block_of(rank), shape, [](int /*axis*/) { return true; });
}

Index cells_in(const std::vector<Box>& boxes) {
  Index cells = 0;
  for (const Box& box : boxes) cells += box.cells();
  return cells;
}

}  // namespace halocline
