#pragma once

// Fields without their types, so that the halo's code is compiled once.

#include <array>
#include <cstddef>
#include <cstring>
#include <type_traits>

#include <halocline/comm/communicator.hpp>
#include <halocline/comm/field.hpp>
#include <halocline/mpi_models/box.hpp>

namespace halocline::detail {

/// A View's shape in memory.
struct FieldLayout {
  int rank = 0;
  int element_bytes = 0;
  bool first_axis_fastest = false;
  bool components_first = false;
  std::array<Index, max_field_rank> extents{};
  std::array<Index, max_field_rank> stride_bytes{};

  /// Number by number. Wide loads of a layout that was just written would stall, and show in a small exchange's time.
  friend bool operator==(const FieldLayout& a, const FieldLayout& b) {
    bool same = a.rank == b.rank && a.element_bytes == b.element_bytes &&
                a.first_axis_fastest == b.first_axis_fastest && a.components_first == b.components_first;
    for (int axis = 0; same && axis < a.rank; ++axis)
      same = a.extents[axis] == b.extents[axis] && a.stride_bytes[axis] == b.stride_bytes[axis];
    return same;
  }
};

/// Equally long runs of a field's bytes. In a message they lie end to end.
struct Runs {
  std::byte* base = nullptr;
  const Index* offsets = nullptr;  ///< Of each run from `base`; null if they are `stride` apart.
  Index stride = 0;
  Index count = 0;
  Index bytes = 0;

  /// Calls visit(run, its place in the message).
  template <class Packed, class Visit>
  [[gnu::always_inline]] void for_each(Packed* packed, Visit visit) const {
    const Runs runs = *this;  // stores through bytes might change *this, as far as the compiler knows
    if (runs.offsets == nullptr) {
      for (Index i = 0; i < runs.count; ++i) visit(runs.base + i * runs.stride, packed + i * runs.bytes);
    } else {
      for (Index i = 0; i < runs.count; ++i) visit(runs.base + runs.offsets[i], packed + i * runs.bytes);
    }
  }
};

/// Takes a message's values into the runs.
using Combine = void (*)(const Runs& runs, const std::byte* packed);

struct FieldRef {
  std::byte* data = nullptr;
  FieldLayout layout;
  Combine combine = nullptr;
};

template <class T, Reduction reduction>
void combine(const Runs& runs, const std::byte* packed) {
  const std::size_t count = runs.bytes / sizeof(T);
  runs.for_each(packed, [count](std::byte* run, const std::byte* from) {
    T* const own = reinterpret_cast<T*>(run);
    for (std::size_t i = 0; i < count; ++i) {
      T other;  // a message of mixed types does not align them
      std::memcpy(static_cast<void*>(&other), from + i * sizeof(T), sizeof(T));
      if constexpr (reduction == Reduction::sum) {
        own[i] += other;
      } else if constexpr (reduction == Reduction::min) {
        own[i] = other < own[i] ? other : own[i];
      } else {
        own[i] = own[i] < other ? other : own[i];
      }
    }
  });
}

/// Null if T lacks the operator.
template <class T>
Combine combiner(Reduction reduction) {
  if constexpr (requires(T a) { a += a; }) {
    if (reduction == Reduction::sum) return combine<T, Reduction::sum>;
  }
  if constexpr (requires(T a) { a < a; }) {
    if (reduction == Reduction::min) return combine<T, Reduction::min>;
    if (reduction == Reduction::max) return combine<T, Reduction::max>;
  }
  return nullptr;
}

template <HaloField Field>
FieldRef refer_to(const Field& field, Combine combine = nullptr) {
  using View = ViewOf<Field>;
  constexpr int rank = static_cast<int>(View::rank);
  const View& view = view_of(field);
  FieldRef ref{.data = reinterpret_cast<std::byte*>(view.data()),
               .layout = {.rank = rank,
                          .element_bytes = sizeof(typename View::value_type),
                          .first_axis_fastest = std::is_same_v<typename View::array_layout, Kokkos::LayoutLeft>,
                          .components_first = !std::is_same_v<Field, View>},
               .combine = combine};
  FieldLayout& layout = ref.layout;
  for (int axis = 0; axis < rank; ++axis) {
    layout.extents[axis] = static_cast<Index>(view.extent(axis));
    layout.stride_bytes[axis] = static_cast<Index>(view.stride(axis)) * layout.element_bytes;
  }
  if constexpr (std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>) {
    layout.first_axis_fastest = layout.stride_bytes[0] < layout.stride_bytes[rank - 1];
  }
  return ref;
}

}  // namespace halocline::detail
