#pragma once

// Applies a boundary condition, wherever the field lies.

#include <string>
#include <type_traits>

#include <halocline/comm/condition.hpp>

#include "executor.hpp"

namespace halocline {
template <class Scalar>
struct Ghost;
}

namespace halocline::detail {

template <class T>
concept Number = !std::is_aggregate_v<T> && requires(T a) { static_cast<T>(static_cast<T>(1.0) * a); };

inline Index components_in(const FieldLayout& layout, int dimensions) {
  Index count = 1;
  const int first = layout.components_first ? 0 : dimensions;
  for (int axis = first; axis < first + layout.rank - dimensions; ++axis) count *= layout.extents[axis];
  return count;
}

template <class Scalar, class Functor>
class FillWall {
 public:
  using Indices = PlainArray<Index, max_dimensions>;

  FillWall(const FieldRef& field, const FieldPlace& place, const Wall& wall, const Conditions& conditions,
           const Functor& functor)
      : data_(field.data),
        axis_(wall.axis),
        side_(wall.side),
        edge_(wall.edge),
        mirror_(wall.mirror),
        points_(wall.points),
        components_(components_in(field.layout, place.dimensions)),
        component_axes_(field.layout.rank - place.dimensions),
        first_axis_fastest_(field.layout.first_axis_fastest),
        condition_(conditions[wall.axis][static_cast<int>(wall.side)]),
        functor_(functor) {
    const FieldLayout& layout = field.layout;
    for (int axis = 0; axis < max_dimensions; ++axis) {
      lo_[axis] = wall.ghosts.lo[axis];
      extents_[axis] = wall.ghosts.extent(axis);
      periods_[axis] = place.periods[axis];
      if (axis < place.dimensions)
        strides_[axis] = layout.stride_bytes[layout.first_cell_axis(place.dimensions) + axis];
      offset_ -= place.origin[axis] * strides_[axis];
    }
    normal_stride_ = strides_[axis_];
    const int last = (layout.components_first ? component_axes_ : layout.rank) - 1;
    for (int i = 0; i < component_axes_; ++i) {
      component_extents_[i] = layout.extents[last - i];
      component_strides_[i] = layout.stride_bytes[last - i];
    }
  }

  [[nodiscard]] Index cells() const { return extents_[0] * extents_[1] * extents_[2]; }

  /// For the n-th cell in the order of memory.
  HALOCLINE_ON_ANY_DEVICE void operator()(Index n) const { fill(cell(n)); }

  /// For those from `first` up to `last`.
  void fill_cells(Index first, Index last) const {
    const FillWall own = *this;  // as far as the compiler knows, stores might change *this
    const int fastest = first_axis_fastest_ ? 0 : 2;
    const int slowest = 2 - fastest;
    Indices at = cell(first);
    for (Index n = first; n < last; ++n) {
      own.fill(at);
      if (++at[fastest] < lo_[fastest] + extents_[fastest]) continue;
      at[fastest] = lo_[fastest];
      if (++at[1] < lo_[1] + extents_[1]) continue;
      at[1] = lo_[1];
      ++at[slowest];
    }
  }

 private:
  [[nodiscard]] HALOCLINE_ON_ANY_DEVICE Indices cell(Index n) const {
    const Index row = extents_[first_axis_fastest_ ? 0 : 2];
    const Index fast = n % row;
    const Index slow = n / row / extents_[1];
    return {{lo_[0] + (first_axis_fastest_ ? fast : slow), lo_[1] + n / row % extents_[1],
             lo_[2] + (first_axis_fastest_ ? slow : fast)}};
  }

  HALOCLINE_ON_ANY_DEVICE void fill(const Indices& at) const {
    const Index along = axis_ == 0 ? at[0] : axis_ == 1 ? at[1] : at[2];
    const Index image = mirror_ - along < 0 ? 0 : mirror_ - along < points_ ? mirror_ - along : points_ - 1;
    std::byte* const first = data_ + (offset_ + at[0] * strides_[0] + at[1] * strides_[1] + at[2] * strides_[2]);
    for (int component = 0; component < components_; ++component) {
      std::byte* const ghost = first + offset_of(component);
      const auto in_line = [&](Index index) {
        return reinterpret_cast<Scalar*>(ghost + (index - along) * normal_stride_);
      };
      set(*in_line(along), in_line(edge_), in_line(image), at, component, along);
    }
  }

  [[nodiscard]] HALOCLINE_ON_ANY_DEVICE Index offset_of(Index component) const {
    if (component_axes_ <= 1) return component * component_strides_[0];
    Index offset = 0;
    for (int i = 0; i < component_axes_; component /= component_extents_[i++])
      offset += component % component_extents_[i] * component_strides_[i];
    return offset;
  }

  /// The rank need not hold what the condition does not read.
  HALOCLINE_ON_ANY_DEVICE void set(Scalar& ghost, const Scalar* edge, const Scalar* image, [[maybe_unused]] Indices at,
                                   int component, [[maybe_unused]] Index along) const {
    const double number = condition_.numbers[condition_.count > 1 ? component : 0];
    if (condition_.kind == Condition::Kind::zero_gradient) {
      ghost = *edge;
    } else if (condition_.kind == Condition::Kind::mirror && number == 1) {
      ghost = *image;
    } else if (condition_.kind == Condition::Kind::functor) {
      if constexpr (!std::is_same_v<Functor, NoFunctor>) {
        for (int axis = 0; axis < max_dimensions; ++axis) {
          if (periods_[axis] > 0) at[axis] = (at[axis] % periods_[axis] + periods_[axis]) % periods_[axis];
        }
        const Index layer = side_ == Side::lower ? edge_ - along : along - edge_;
        ghost = static_cast<Scalar>(
            functor_(Ghost<Scalar>{axis_, side_, {{at[0], at[1], at[2]}}, component, layer, *edge, *image}));
      }
    } else if constexpr (Number<Scalar>) {
      ghost = condition_.kind == Condition::Kind::value ? from(number) : static_cast<Scalar>(from(number) * *image);
    }
  }

  /// A negative number wraps round in an unsigned type.
  HALOCLINE_ON_ANY_DEVICE static Scalar from(double number) {
    if constexpr (std::is_unsigned_v<Scalar>) {
      if (number < 0) return static_cast<Scalar>(static_cast<Index>(number));
    }
    return static_cast<Scalar>(number);
  }

  std::byte* data_;
  Index offset_ = 0;  // of global index 0
  int axis_;
  Side side_;
  Index edge_;
  Index mirror_;
  Index points_;
  Index normal_stride_ = 0;
  Indices lo_{};
  Indices extents_{};
  Indices strides_{};
  Indices periods_{};
  Index components_;
  int component_axes_;
  bool first_axis_fastest_;
  FieldIndices component_extents_{};  // the last axis first
  FieldIndices component_strides_{};
  Condition condition_;
  Functor functor_;
};

inline const std::string& wall_label() {
  static const std::string label = "halocline::halo::boundary";
  return label;
}

template <class Fill>
void fill_wall_on_host(const Executor& executor, const Fill& fill) {
  const Index cells = fill.cells();
  const auto& workers = static_cast<const Workers&>(executor);
  if (cells < Workers::min_threaded_lines || workers.count() == 1) return fill.fill_cells(0, cells);
  workers.run(wall_label(), [&](int worker) {
    fill.fill_cells(even_cut(cells, workers.count(), worker), even_cut(cells, workers.count(), worker + 1));
  });
}

}  // namespace halocline::detail
