#pragma once

// Fields without their types, so that the halo's code is compiled once.

#include <cstddef>

#include <halocline/mpi_models/any_device.hpp>

#include "runs.hpp"

namespace halocline::detail {

inline constexpr int max_field_rank = 6;
using FieldIndices = PlainArray<Index, max_field_rank>;

/// A View's shape in memory.
struct FieldLayout {
  int rank = 0;
  int element_bytes = 0;
  bool first_axis_fastest = false;
  bool components_first = false;
  bool on_device = false;
  FieldIndices extents{};
  FieldIndices stride_bytes{};

  /// The first axis that is not components.
  [[nodiscard]] int first_cell_axis(int dimensions) const { return components_first ? rank - dimensions : 0; }

  /// Number by number. Wide loads of a layout that was just written would stall, and show in a small exchange's time.
  friend bool operator==(const FieldLayout& a, const FieldLayout& b) {
    bool same = a.rank == b.rank && a.element_bytes == b.element_bytes &&
                a.first_axis_fastest == b.first_axis_fastest && a.components_first == b.components_first &&
                a.on_device == b.on_device;
    for (int axis = 0; same && axis < a.rank; ++axis)
      same = a.extents[axis] == b.extents[axis] && a.stride_bytes[axis] == b.stride_bytes[axis];
    return same;
  }
};

/// Where a field lies in its grid.
struct FieldPlace {
  int dimensions = 0;
  Point origin{};   ///< The global index of its first element.
  Point periods{};  ///< 0 along an axis that does not wrap.
};

struct FieldRef {
  std::byte* data = nullptr;
  FieldLayout layout;
  // In an accumulation:
  MoveRuns combine = nullptr;  ///< Null if the scalar type lacks the operator.
  int argument = 0;            ///< Which of the call's arguments it is, or is in.
};

}  // namespace halocline::detail
