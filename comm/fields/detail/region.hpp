#pragma once

#include <optional>
#include <span>
#include <vector>

#include "field_ref.hpp"
#include "workers.hpp"

namespace halocline::detail {

/// Some cells of a field, with all their components, and how to move them to or from consecutive bytes.
///
/// The bytes follow the View's indices, the first or the last fastest as the layout says. So two ranks agree on their
/// order whatever their strides.
class Region {
 public:
  /// `box` is in the field's local indices, along the first `dimensions` axes that are not components.
  Region(const FieldLayout& layout, int dimensions, const Box& box);
  /// `cells` are indices along the one axis that is not components.
  Region(const FieldLayout& layout, std::span<const Index> cells);

  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(all_runs() * run_bytes_); }
  /// Where in the field the region begins, if it is one run of bytes.
  [[nodiscard]] std::optional<Index> contiguous_from() const;

  void pack(const Workers& workers, const FieldRef& field, std::byte* packed) const;
  /// Through the field's `combine`, if it has one.
  void unpack(const Workers& workers, const FieldRef& field, const std::byte* packed) const;

 private:
  [[nodiscard]] Index all_runs() const { return std::ssize(rows_) * runs_; }
  void add_axis(Index first, Index count, Index stride);
  void add_list(std::span<const Index> cells, Index stride);

  template <class Packed, class Move>
  void move_runs(std::byte* field, Packed* packed, Index first, Index last, Move move) const;
  template <class Packed, class Move>
  void move_all(const std::string& label, const Workers& workers, bool together, std::byte* field, Packed* packed,
                Move move) const;

  // Each row has `runs_` runs of consecutive bytes, at `run_offsets_` or, without those, `run_stride_` apart.
  Index element_bytes_;
  Index run_bytes_;
  Index runs_ = 1;
  Index run_stride_ = 0;
  std::vector<Index> run_offsets_;
  std::vector<Index> rows_{0};
  bool repeats_ = false;  // some cell, so that two threads might combine into it at once
};

/// The first of a layout's axes that is not components.
inline int first_cell_axis(const FieldLayout& layout, int dimensions) {
  return layout.components_first ? layout.rank - dimensions : 0;
}

/// Zeroes a buffer with the threads that will pack it.
void touch(const Workers& workers, std::span<std::byte> buffer);

}  // namespace halocline::detail
