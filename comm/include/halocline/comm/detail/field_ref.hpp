#pragma once

#include <cstddef>
#include <string>
#include <type_traits>

#include <Kokkos_Core.hpp>

#include <halocline/mpi_models/box.hpp>

namespace halocline::detail {

/// A View on the host, of a type that can be copied as bytes, with a unit stride along its first or its last axis.
template <class View, int Dim = View::rank>
concept HaloField =
    Kokkos::is_view<View>::value && Dim == static_cast<int>(View::rank) && Dim >= 1 && Dim <= max_dimensions &&
    Kokkos::SpaceAccessibility<Kokkos::HostSpace, typename View::memory_space>::accessible != 0 &&
    std::is_trivially_copyable_v<typename View::value_type> && !std::is_const_v<typename View::value_type> &&
    (std::is_same_v<typename View::array_layout, Kokkos::LayoutRight> ||
     std::is_same_v<typename View::array_layout, Kokkos::LayoutLeft>);

/// A View's shape in memory, without its type.
struct FieldLayout {
  int dimensions = 0;
  Index element_bytes = 0;
  bool first_axis_fastest = false;
  Point extents{1, 1, 1};
  Point stride_bytes{0, 0, 0};

  friend bool operator==(const FieldLayout&, const FieldLayout&) = default;
};

template <HaloField View>
FieldLayout layout_of(const View& view) {
  FieldLayout layout{.dimensions = static_cast<int>(View::rank),
                     .element_bytes = sizeof(typename View::value_type),
                     .first_axis_fastest = std::is_same_v<typename View::array_layout, Kokkos::LayoutLeft>};
  for (int axis = 0; axis < layout.dimensions; ++axis) {
    layout.extents[axis] = static_cast<Index>(view.extent(axis));
    layout.stride_bytes[axis] = static_cast<Index>(view.stride(axis)) * layout.element_bytes;
  }
  return layout;
}

/// The threads of an execution space, without its type.
struct Workers {
  using Work = void (*)(const void* context, int worker);

  int count = 1;
  void (*dispatch)(const std::string& label, int count, Work work, const void* context) = nullptr;

  template <class ExecutionSpace>
  static Workers of(const ExecutionSpace& space) {
    return {space.concurrency(), [](const std::string& label, int count, Work work, const void* context) {
              Kokkos::parallel_for(label, Kokkos::RangePolicy<ExecutionSpace>(0, count),
                                   [=](int worker) { work(context, worker); });
            }};
  }

  /// Calls body(worker) on each.
  template <class Body>
  void run(const std::string& label, const Body& body) const {
    dispatch(
        label, count, [](const void* context, int worker) { (*static_cast<const Body*>(context))(worker); }, &body);
  }
};

}  // namespace halocline::detail
