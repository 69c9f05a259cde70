#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/halo_geometry.hpp>

namespace halocline {
namespace {

struct Range {
  Index lo;
  Index hi;
};

/// Along one axis: a range of our points or ghosts, and the block at the other end.
struct Overlap {
  Index block;
  Range points;
  Range receiver;      // the points of its block
  bool ghost = false;  // they lie beyond those
  bool moves = false;  // from one block to another, or to an image of itself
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
        corners_(shape.corners),
        below_(axis < decomposition.dimensions() ? shape.below(axis) : 0),
        above_(axis < decomposition.dimensions() ? shape.above(axis) : 0),
        shared_(axis < decomposition.dimensions() && shape.staggered[axis] ? 1 : 0) {}

  /// Our own points.
  [[nodiscard]] Overlap level() const { return {own_, owned(own_), held(own_)}; }

  /// What we have once this axis has been exchanged.
  [[nodiscard]] Overlaps filled(bool with_ghosts) const {
    const Range block = held(own_);
    Range all{block.lo - below_, block.hi + above_};
    if (!decomposition_.periodic(axis_)) all = {std::max<Index>(all.lo, 0), std::min(all.hi, period() + shared_)};
    Overlaps overlaps{{own_, corners_ ? all : block, block}};
    for (const Range ghosts : {Range{block.hi, all.hi}, Range{all.lo, block.lo}}) {
      if (with_ghosts && !corners_ && ghosts.lo < ghosts.hi) overlaps.push_back({own_, ghosts, block, true});
    }
    return overlaps;
  }

  void add_side(int side, Role role, Overlaps& overlaps) const {
    if (side < 0) return add_layers(side, {0, below_}, true, role, overlaps);
    // Without corners it matters that a shared point is in line with the block, and so may be a ghost on another axis.
    const Index apart = corners_ ? 0 : shared_;
    if (apart > 0) add_layers(side, {0, apart}, false, role, overlaps);
    add_layers(side, {apart, shared_ + above_}, true, role, overlaps);
  }

 private:
  /// `layers` count from the receiver's cells. Nearest block first, which is the same order for sender and receiver.
  void add_layers(int side, Range layers, bool ghost, Role role, Overlaps& overlaps) const {
    const int direction = role == Role::receive ? side : -side;
    for (Index other = own_ + direction; exists(other); other += direction) {
      if (start(other) == start(other + 1)) continue;
      const Range receiver = held(role == Role::receive ? own_ : other);
      const Range owner = owned(role == Role::receive ? other : own_);
      const Range wanted = side < 0 ? Range{receiver.lo - layers.hi, receiver.lo - layers.lo}
                                    : Range{receiver.hi - shared_ + layers.lo, receiver.hi - shared_ + layers.hi};
      if (side < 0 ? owner.hi <= wanted.lo : owner.lo >= wanted.hi) return;
      const Range both{std::max(wanted.lo, owner.lo), std::min(wanted.hi, owner.hi)};
      if (both.lo < both.hi) overlaps.push_back({wrap(other), both, receiver, ghost, true});
    }
  }

  [[nodiscard]] Range held(Index block) const { return {start(block), start(block + 1) + shared_}; }
  [[nodiscard]] Range owned(Index block) const {
    const Index end = start(block + 1);
    return {start(block), end == period() && !decomposition_.periodic(axis_) ? end + shared_ : end};
  }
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
  bool corners_;
  Index below_;
  Index above_;
  Index shared_;  // points with the next block
};

template <class Part>
Part part_of(const Overlap& a, const Overlap& b, const Overlap& c) {
  const auto box = [](Range x, Range y, Range z) { return Box{{x.lo, y.lo, z.lo}, {x.hi, y.hi, z.hi}}; };
  if constexpr (std::is_same_v<Part, Box>) {
    return box(a.points, b.points, c.points);
  } else {
    return {box(a.points, b.points, c.points), box(a.receiver, b.receiver, c.receiver)};
  }
}

/// Builds a phase from `overlaps_along(axis, role)`: each combination of one overlap an axis is a part.
template <class Part, class OverlapsAlong>
auto combine(const Decomposition& decomposition, bool corners, OverlapsAlong overlaps_along) {
  using Peer = NeighbourWith<Part>;
  std::vector<Peer> phase;
  phase.reserve(std::size_t{2} * max_dimensions);
  const auto add = [&](Role role, const Overlap& a, const Overlap& b, const Overlap& c) {
    if (!(a.moves || b.moves || c.moves) || (!corners && a.ghost + b.ghost + c.ghost > 1)) return;
    const int rank = decomposition.rank_at({a.block, b.block, c.block});
    const auto found = std::ranges::find(phase, rank, &Peer::rank);
    Peer& peer = found != phase.end() ? *found : phase.emplace_back(Peer{.rank = rank});
    (role == Role::send ? peer.sends : peer.receives).push_back(part_of<Part>(a, b, c));
  };
  for (const Role role : {Role::send, Role::receive}) {
    const std::array along{overlaps_along(0, role), overlaps_along(1, role), overlaps_along(2, role)};
    for (const Overlap& a : along[0]) {
      for (const Overlap& b : along[1]) {
        for (const Overlap& c : along[2]) add(role, a, b, c);
      }
    }
  }
  return phase;
}

template <class Part>
auto phases_of(const Decomposition& decomposition, int rank, const HaloShape& shape, HaloOrder order) {
  check_shape(decomposition, shape);
  const bool idle = decomposition.block_of(rank).empty();
  const Point position = decomposition.position_of(rank);
  const auto view = [&](int axis) { return Axis(decomposition, axis, position[axis], shape); };
  std::vector<std::vector<NeighbourWith<Part>>> phases;
  const auto add_phase = [&](auto overlaps_along) {
    phases.emplace_back();
    if (!idle) phases.back() = combine<Part>(decomposition, shape.corners, overlaps_along);
  };

  if (order == HaloOrder::together) {
    add_phase([&](int axis, Role role) {
      Overlaps overlaps;
      overlaps.reserve(3);
      overlaps.push_back(view(axis).level());
      for (const int side : {+1, -1}) view(axis).add_side(side, role, overlaps);
      return overlaps;
    });
    return phases;
  }
  for (int moving = 0; moving < decomposition.dimensions(); ++moving) {
    for (const int side : {+1, -1}) {
      add_phase([&](int axis, Role role) {
        if (axis > moving) return Overlaps{view(axis).level()};
        if (axis < moving) return view(axis).filled(shape.staggered[moving]);
        Overlaps overlaps;
        view(axis).add_side(side, role, overlaps);
        return overlaps;
      });
    }
  }
  return phases;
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

HaloShape HaloShape::no_deeper_than(const PerAxis<Index>& depth) const {
  HaloShape shape = *this;
  for (int axis = 0; axis < max_dimensions; ++axis) {
    shape.lower_width[axis] = std::min(below(axis), depth[axis]);
    shape.upper_width[axis] = std::min(above(axis), depth[axis]);
  }
  return shape;
}

Box HaloPart::within(const PerAxis<Index>& depth) const {
  Box reach = box;
  for (int axis = 0; axis < max_dimensions; ++axis) {
    if (receiver.lo[axis] - box.lo[axis] > depth[axis]) reach.lo[axis] = receiver.lo[axis] - depth[axis];
    if (box.hi[axis] - receiver.hi[axis] > depth[axis]) reach.hi[axis] = receiver.hi[axis] + depth[axis];
  }
  return intersect(box, reach);
}

std::vector<HaloPhase> halo_phases(const Decomposition& decomposition, int rank, const HaloShape& shape,
                                   HaloOrder order) {
  return phases_of<Box>(decomposition, rank, shape, order);
}

std::vector<std::vector<NeighbourWith<HaloPart>>> halo_parts(const Decomposition& decomposition, int rank,
                                                             const HaloShape& shape, HaloOrder order) {
  return phases_of<HaloPart>(decomposition, rank, shape, order);
}

Box owned_points(const Decomposition& decomposition, int rank, const HaloShape& shape) {
  Box block = decomposition.block_of(rank);
  for (int axis = 0; axis < decomposition.dimensions() && !block.empty(); ++axis) {
    const bool last = !decomposition.periodic(axis) && block.hi[axis] == decomposition.domain().hi[axis];
    if (shape.staggered[axis] && last) ++block.hi[axis];
  }
  return block;
}

Box padded_block(const Decomposition& decomposition, int rank, const HaloShape& shape) {
  Box block = decomposition.block_of(rank);
  for (int axis = 0; axis < decomposition.dimensions(); ++axis) {
    block.lo[axis] -= shape.below(axis);
    block.hi[axis] += shape.above(axis);
    if (!shape.past_edges && !decomposition.periodic(axis)) {
      block.lo[axis] = std::max<Index>(block.lo[axis], 0);
      block.hi[axis] = std::min(block.hi[axis], decomposition.domain().hi[axis]);
    }
    if (shape.staggered[axis]) ++block.hi[axis];
  }
  return block;
}

Box independent_part(const Decomposition& decomposition, int rank, const Box& cells, PerAxis<Index> reach) {
  return out_of_reach(decomposition, rank, cells, {.width = reach},
                      [&](int axis) { return decomposition.filled_blocks(axis) > 1; });
}

Box interior_of(const Decomposition& decomposition, int rank, const HaloShape& shape) {
  return out_of_reach(decomposition, rank, owned_points(decomposition, rank, shape), shape,
                      [](int /*axis*/) { return true; });
}

Index cells_in(const std::vector<Box>& boxes) {
  Index cells = 0;
  for (const Box& box : boxes) cells += box.cells();
  return cells;
}

}  // namespace halocline
