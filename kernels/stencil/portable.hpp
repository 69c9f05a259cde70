#pragma once

// A stencil's kernels for any execution space. They only queue their work. HostPasses is the tuned twin of the step.

#include <string>

#include <Kokkos_Core.hpp>

#include <halocline/kernels/stencil/operands.hpp>
#include <halocline/kernels/stencil/rule.hpp>

namespace halocline::stencil {

/// An Array, as a kernel indexes it.
template <class T>
class Indexed {
 public:
  Indexed() = default;
  explicit Indexed(const Array<T>& array)
      : data_(array.data),
        offset_(array.offset({})),
        z_(array.strides[z_axis]),
        y_(array.strides[y_axis]),
        x_(array.strides[x_axis]) {}

  HALOCLINE_FORCE_INLINE T& operator()(Index z, Index y, Index x) const {
    return data_[offset_ + z * z_ + y * y_ + x * x_];
  }

 private:
  T* data_ = nullptr;
  Index offset_ = 0;
  Index z_ = 0;
  Index y_ = 0;
  Index x_ = 0;
};

/// Calls body(z, y, x) for a run of cells in one row.
template <class Body>
struct EachCell {
  Body body;
  Index z, y, x;
  Index height, width;
  Index run;   // cells
  Index runs;  // in a row

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    const Body own = body;  // as far as the compiler knows, its stores might change *this
    const Index row = item / runs;
    const Index first = item % runs * run;
    const Index last = x + (first + run < width ? first + run : width);
    const Index own_z = z + row / height;
    const Index own_y = y + row % height;
    for (Index at = x + first; at < last; ++at) own(own_z, own_y, at);
  }
};

/// Calls body(z, y, x) for each cell. Neighbouring threads of a device take neighbouring cells; a host's take rows.
template <class Space, class Body>
void for_each_cell(const std::string& label, const Space& space, const Box& box, const Body& body) {
  if (box.empty()) return;
  constexpr bool on_host = std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;
  constexpr Index run = on_host ? 8192 : 1;  // which is also too few to wake a host's threads for
  const auto [depth, height, width] = box.extents();
  const EachCell<Body> each{body, box.lo[z_axis],       box.lo[y_axis], box.lo[x_axis], height, width,
                            run,  divide_up(width, run)};
  if (on_host && box.cells() < run) {
    for (Index z = box.lo[z_axis]; z < box.hi[z_axis]; ++z) {
      for (Index y = box.lo[y_axis]; y < box.hi[y_axis]; ++y) {
        for (Index x = box.lo[x_axis]; x < box.hi[x_axis]; ++x) body(z, y, x);
      }
    }
    return;
  }
  // Without the hint, a large functor would go through memory that all instances share, and wait for them.
  using Light = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;
  Kokkos::parallel_for(
      label, Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>, Light>(space, 0, depth * height * each.runs), each);
}

template <class T, bool Swaps>
struct CopyCell {
  Indexed<T> from;
  Indexed<T> to;

  HALOCLINE_FORCE_INLINE void operator()(Index z, Index y, Index x) const {
    const T value = from(z, y, x);
    if constexpr (Swaps) from(z, y, x) = to(z, y, x);
    to(z, y, x) = value;
  }
};

/// `functor` is as in Walls, but of a type that a device can call.
template <class T, class Functor>
struct FillGhost {
  Indexed<T> field;
  int axis;
  WallLine line;
  WallRule rule;
  Functor functor;

  HALOCLINE_FORCE_INLINE void operator()(Index z, Index y, Index x) const {
    const Index ghost = axis == z_axis ? z : axis == y_axis ? y : x;
    const Index source = rule.kind == WallRule::Kind::zero_gradient ? line.edge() : line.image(ghost);
    if (rule.kind == WallRule::Kind::value) {
      field(z, y, x) = static_cast<T>(rule.number);
    } else if (rule.kind == WallRule::Kind::functor) {
      field(z, y, x) = functor(GhostPlace{axis, line.side, z, y, x, line.layer(ghost)}, in_line(z, y, x, line.edge()),
                               in_line(z, y, x, source));
    } else {
      field(z, y, x) =
          (rule.kind == WallRule::Kind::mirror ? static_cast<T>(rule.number) : 1) * in_line(z, y, x, source);
    }
  }

  [[nodiscard]] HALOCLINE_FORCE_INLINE T in_line(Index z, Index y, Index x, Index at) const {
    return field(axis == z_axis ? at : z, axis == y_axis ? at : y, axis == x_axis ? at : x);
  }
};

/// For the tap x of a list. The first of those at one cell adds them all, in their order.
template <class T>
struct ApplyTap {
  Indexed<T> cells;
  int field;
  const Tap* taps;
  Index count;
  T* row;  // of the table
  bool source;

  HALOCLINE_FORCE_INLINE void operator()(Index /*z*/, Index /*y*/, Index x) const {
    const Tap& tap = taps[x];
    if (tap.field != field) return;
    if (!source) row[tap.column] = cells(tap.z, tap.y, tap.x);
    if (!source || (x > 0 && together(taps[x - 1], tap))) return;
    for (Index i = x; i < count && together(taps[i], tap); ++i) cells(tap.z, tap.y, tap.x) += row[taps[i].column];
  }

  HALOCLINE_FORCE_INLINE static bool together(const Tap& a, const Tap& b) {
    return a.z == b.z && a.y == b.y && a.x == b.x && a.field == b.field;
  }
};

/// One step, as HostPasses::sweep takes it. A thread computes a few cells along z before it stores any, so that what
/// they share comes from memory once.
template <class Rule, class T = typename Rule::Scalar>
class StepColumn {
 public:
  static constexpr int planes = Rule::dimensions == 1 ? 1 : 4;

  StepColumn(const Rule& rule, const Box& box, const Operands<T>& operands)
      : rule_(rule),
        first_z_(box.lo[z_axis]),
        end_z_(box.hi[z_axis]),
        offset_(operands.fields[0].cells.offset({})),
        z_stride_(operands.fields[0].cells.strides[z_axis]),
        y_stride_(operands.fields[0].cells.strides[y_axis]),
        step_(operands.first_step) {
    for (int field = 0; field < Rule::fields; ++field) from_[field] = operands.fields[field].cells.data;
    for (int field = 0; field < Rule::changed; ++field) to_[field] = operands.fields[field].result.data;
    for (int axis = 0; axis < max_dimensions; ++axis) extents_[axis] = operands.extents[axis];
  }

  /// What `for_each_cell` is to cover: along z, the columns.
  static Box columns(Box box) {
    box.hi[z_axis] = divide_up(box.extent(z_axis), planes);
    box.lo[z_axis] = 0;
    return box;
  }

  HALOCLINE_FORCE_INLINE void operator()(Index column, Index y, Index x) const {
    const Index z = first_z_ + column * planes;
    if (z + planes <= end_z_) return step(z, y, x, std::make_index_sequence<planes>{});
    for (Index plane = z; plane < end_z_; ++plane) step(plane, y, x, std::index_sequence<0>{});
  }

 private:
  using Values = typename Rule::template Values<1>;

  struct Load {
    const StepColumn& of;
    Index cell;

    HALOCLINE_FORCE_INLINE Lanes<T, 1> operator()(int field, Index dz, Index dy, Index dx) const {
      return of.from_[field][cell + dz * of.z_stride_ + dy * of.y_stride_ + dx];
    }
  };

  template <std::size_t... Planes>
  HALOCLINE_FORCE_INLINE void step(Index z, Index y, Index x, std::index_sequence<Planes...> /*planes*/) const {
    const Index cell = offset_ + z * z_stride_ + y * y_stride_ + x;
    const PlainArray<Values, sizeof...(Planes)> values{
        {rule_(Load{*this, cell + Index{Planes} * z_stride_}, cell_at(z + Index{Planes}, y, x))...}};
    (store(cell + Index{Planes} * z_stride_, values[Planes]), ...);
  }

  [[nodiscard]] HALOCLINE_FORCE_INLINE Cell<1> cell_at(Index z, Index y, Index x) const {
    return {{{wrap(z, extents_[z_axis]), wrap(y, extents_[y_axis]), wrap(x, extents_[x_axis])}}, step_};
  }

  HALOCLINE_FORCE_INLINE void store(Index cell, const Values& values) const {
    for (int field = 0; field < Rule::changed; ++field) {
      if (Rule::role(field) == Role::updated) values[Rule::result_of(field)].store(to_[field] + cell);
    }
  }

  Rule rule_;
  Index first_z_;
  Index end_z_;
  Index offset_;
  Index z_stride_;
  Index y_stride_;
  Index step_;
  PlainArray<const T*, Rule::fields> from_{};
  PlainArray<T*, Rule::changed> to_{};
  PlainArray<Index, max_dimensions> extents_{};
};

/// All arrays hold the same box, with the same strides.
template <class Space, class Rule>
void sweep(const Space& space, const Rule& rule, const Box& box, const Operands<typename Rule::Scalar>& operands) {
  static const std::string label = "halocline::stencil::step";
  for_each_cell(label, space, StepColumn<Rule>::columns(box), StepColumn<Rule>(rule, box, operands));
}

}  // namespace halocline::stencil
