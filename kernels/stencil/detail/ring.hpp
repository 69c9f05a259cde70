#pragma once

#include <vector>

#include <halocline/kernels/stencil/host_kernel.hpp>

namespace halocline::stencil {

/// The planes of one field that a tile has in flight, at all its time levels.
///
/// A step's result overwrites the first value that it needed. So each level lies the reach further back than the one
/// before it, along every axis, and the ring needs only twice the reach in planes for each step. A constant field stays
/// where it was loaded. A field with two time levels has the even ones in one ring, and the odd ones in another.
template <class T>
class Ring {
 public:
  static constexpr Index pitch = ring_pitch_bytes / sizeof(T);

  /// The cells that a tile reads, as vectors.
  struct Frame {
    Point origin;
    Index rows;
    Index vectors;
    Index lanes;
    Point reach;
    Index steps;
    Index brick_planes;
  };

  void shape(const Frame& frame, Role role) {
    const bool moves = role != Role::constant;
    const Index lag = moves ? 2 * frame.steps : frame.steps + 1;
    origin_ = frame.origin;
    drift_ = moves ? frame.reach : Point{};
    vectors_ = frame.vectors;
    lanes_ = frame.lanes;
    more_ = (moves ? 2 : frame.steps + 1) * frame.reach[x_axis];
    slots_ = lag * frame.reach[z_axis] + frame.brick_planes;
    // Short rows of several planes lie side by side.
    constexpr Index line = 64 / sizeof(T);
    row_length_ = (divide_up((vectors_ + more_) * lanes_, line) | 1) * line;
    abreast_ = frame.rows > 1 ? std::max<Index>(pitch / row_length_, 1) : slots_;
    shelf_ = frame.rows > 1 ? (frame.rows | 1) * pitch : slots_ * row_length_;
  }

  [[nodiscard]] Index scalars() const { return divide_up(slots_, abreast_) * shelf_; }

  /// `memory` begins a cache line. What it holds reaches only cells that are thrown away.
  void place(T* memory) {
    planes_.resize(turns * slots_);
    for (Index slot = 0; slot < slots_; ++slot)
      planes_[slot] = memory + slot / abreast_ * shelf_ + slot % abreast_ * row_length_;
    for (Index slot = slots_; slot < turns * slots_; ++slot) planes_[slot] = planes_[slot - slots_];
  }

  /// Before the bricks that load plane z and those after it.
  void turn_to(Index z) { first_slot_ = (z - origin_[z_axis]) % slots_ + (turns - 2) * slots_ - z; }

  [[nodiscard]] RingCursor<T> cursor(Index level, Index z, Index y, Index x) const {
    return {&planes_[first_slot_ + z - level * drift_[z_axis]],
            (y - origin_[y_axis] - level * drift_[y_axis]) * pitch + (x - first_x(level)) * lanes_};
  }

  [[nodiscard]] T* row(Index level, Index z, Index y) const {
    const auto [planes, offset] = cursor(level, z, y, first_x(level));
    return *planes + offset;
  }

  /// The cell in the first lane of a row's first vector.
  [[nodiscard]] Index first_x(Index level) const { return origin_[x_axis] + level * drift_[x_axis]; }
  /// The vectors by which a row is continued.
  [[nodiscard]] Index more() const { return more_; }
  [[nodiscard]] Index row_scalars() const { return (vectors_ + more_) * lanes_; }

  /// Where a cell lies in its row. It is there again in the row's continuation, `again` further on and so forth.
  struct Place {
    Index first;
    Index again;
    Index end;

    void set(T* row, T value) const {
      row[first] = value;
      for (Index at = first + again; at < end; at += again) row[at] = value;
    }
  };

  [[nodiscard]] Place place_of(Index level, Index x) const {
    const auto cell = static_cast<unsigned>(x - first_x(level));
    const Index lane = cell / static_cast<unsigned>(vectors_);
    const Index first = cell % static_cast<unsigned>(vectors_) * lanes_ + lane;
    const Index again = vectors_ * lanes_ - 1;
    return {first, again, std::min(first + lane * again + 1, row_scalars())};
  }

 private:
  static constexpr Index turns = 4;  // of the table of planes, so that no index needs wrapping

  Point origin_{};
  Point drift_{};
  Index vectors_ = 0;
  Index lanes_ = 0;
  Index more_ = 0;
  Index slots_ = 0;
  Index row_length_ = 0;
  Index abreast_ = 0;
  Index shelf_ = 0;
  Index first_slot_ = 0;
  std::vector<T*> planes_;
};

}  // namespace halocline::stencil
