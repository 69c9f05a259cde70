#pragma once

#include <vector>

#include "ring_wall.hpp"

namespace halocline::stencil {

/// Deals out the rows that a tile will soon load or store, to be fetched a few at a time during the arithmetic, which
/// so hides the time that memory takes.
template <class T>
class Fetcher {
 public:
  void clear() {
    rows_.clear();
    next_ = 0;
  }

  void add(const Array<T>& array, const Rows& rows, const Box& cells) {
    const Box box = intersect(cells, array.held);
    rows.within(box).for_each([&](Index z, Index y) { rows_.push_back(array.at({z, y, box.lo[x_axis]})); });
  }

  /// After the last `add`.
  void spread_over(Index turns) {
    turns_ = turns;
    credit_ = turns - 1;
  }

  /// Returns a row for the kernel to fetch in this turn, or else `idle`. It fetches any others that are due itself.
  const T* take_turn(Index length, const T* idle) {
    const T* row = idle;
    for (credit_ += std::ssize(rows_); credit_ >= turns_ && next_ < rows_.size(); credit_ -= turns_) {
      for (Index x = 0; x < length && row != idle; x += 64 / sizeof(T)) fetch(row + x);
      row = rows_[next_++];
    }
    return row;
  }

 private:
  std::vector<const T*> rows_;
  std::size_t next_ = 0;
  Index turns_ = 1;
  Index credit_ = 0;
};

}  // namespace halocline::stencil
