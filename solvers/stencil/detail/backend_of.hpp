#pragma once

// The Backend for each of Kokkos's execution spaces.

#include <cmath>
#include <string>

#include <halocline/comm/halo.hpp>
#include <halocline/comm/reproducible_sum.hpp>
#include <halocline/kernels/stencil/portable.hpp>
#include <halocline/kernels/stencil/vector_kernel.hpp>

#include "backend.hpp"

namespace halocline::stencil {

/// Calls use(kernel) with the rule's loops for the space.
template <class Space, class Rule, class Use>
void with_kernel([[maybe_unused]] const Space& space, const Rule& rule, const Use& use) {
#ifndef __NVCC__
  if constexpr (std::is_constructible_v<AnySpace, Space>) {
    use({.on_host = std::make_unique<const VectorKernel<Rule>>(rule).get()});
  } else
#endif
  {
    use({.sweep = [&](const Box& box, const Operands<typename Rule::Scalar>& operands) {
      sweep(space, rule, box, operands);
    }});
  }
}

template <class Space, class T, int Dim>
class ExchangerOf final : public Exchanger<T> {
  using View = Kokkos::View<typename Grid<Dim>::template DataType<T>, Kokkos::LayoutStride,
                            typename Space::memory_space, Kokkos::MemoryUnmanaged>;

 public:
  ExchangerOf(const Space& space, bool first_axis_fastest, const Grid<Dim>& grid, std::span<const Array<T>> like,
              const HaloOptions& options)
      : form_{.dimensions = Dim, .first_axis_fastest = first_axis_fastest},
        box_(form_.to_zyx(grid.padded_block())),
        halo_(space, grid, views_of(like), options) {}

  void exchange(std::span<const Array<T>> arrays, const Point& layers,
                const std::function<void(const Poll&)>& meanwhile) override {
    auto pending = halo_.start(Depth(layers[0], layers[1], layers[2]), views_of(arrays));
    meanwhile([&pending] { pending.progress(); });
    pending.finish();
  }

  [[nodiscard]] Traffic traffic() const override { return halo_.traffic(); }
  [[nodiscard]] std::vector<Connection> connections() const override { return halo_.connections(); }

 private:
  const std::vector<View>& views_of(std::span<const Array<T>> arrays) {
    views_.clear();
    for (const Array<T>& array : arrays) {
      Kokkos::LayoutStride layout;
      for (int axis = 0; axis < Dim; ++axis) {
        layout.dimension[axis] = box_.extent(memory_axis(axis, Dim, form_.first_axis_fastest));
        layout.stride[axis] = array.strides[memory_axis(axis, Dim, form_.first_axis_fastest)];
      }
      views_.emplace_back(box_.empty() ? array.data : array.at(box_.lo), layout);
    }
    return views_;
  }

  Form form_;
  Box box_;
  std::vector<View> views_;
  Halo halo_;
};

/// Folds each cell of a box's upper part along an axis into one of its lower part, as Communicator::all_reduce does.
template <class T>
struct FoldExtreme {
  Indexed<T> values;
  Index dz, dy, dx;
  bool greatest;

  HALOCLINE_FORCE_INLINE void operator()(Index z, Index y, Index x) const {
    const T other = values(z, y, x);
    T& kept = values(z - dz, y - dy, x - dx);
    const bool wins = other == kept ? std::signbit(other) != greatest : greatest ? other > kept : other < kept;
    if (wins || std::isnan(other)) kept = other;
  }
};

template <class T>
struct ValueAt {
  Indexed<T> values;
  Index z, y, x;
  Index height, width;

  KOKKOS_INLINE_FUNCTION T operator()(Index i) const {
    return values(z + i / width / height, y + i / width % height, x + i % width);
  }
};

template <class Space, class T, int Dim>
class BackendOf final : public Backend<T> {
  using Memory = typename Space::memory_space;
  static constexpr bool on_host = std::is_same_v<Memory, Kokkos::HostSpace>;

 public:
  BackendOf(const Space& space, bool first_axis_fastest) : space_(space), first_axis_fastest_(first_axis_fastest) {}

  [[nodiscard]] std::optional<AnySpace> host() const override {
    if constexpr (std::is_constructible_v<AnySpace, Space>) {
      return space_;
    } else {
      return std::nullopt;
    }
  }

  void fence() const override {
    static const std::string label = "halocline::stencil";
    halocline::detail::fence(space_, label);
  }

  [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes) const override {
    const std::array count{divide_up(static_cast<Index>(bytes), sizeof(double))};
    const auto view =
        halocline::detail::make_field<double, Kokkos::LayoutRight>(space_, "halocline::stencil::copy", count);
    return {std::make_shared<decltype(view)>(view), view.data()};
  }

  void upload(void* to, const void* from, std::size_t bytes) const override {
    transfer<Memory, Kokkos::HostSpace>(to, from, bytes);
  }
  void download(void* to, const void* from, std::size_t bytes) const override {
    transfer<Kokkos::HostSpace, Memory>(to, from, bytes);
  }

  void copy(const Box& box, const Array<T>& from, const Array<T>& to) const override {
    static const std::string label = "halocline::stencil::copy";
    for_each_cell(label, space_, box, CopyCell<T, false>{Indexed(from), Indexed(to)});
  }

  void swap(const Box& box, const Array<T>& first, const Array<T>& second) const override {
    static const std::string label = "halocline::stencil::swap";
    for_each_cell(label, space_, box, CopyCell<T, true>{Indexed(first), Indexed(second)});
  }

  void tap(const Array<T>& cells, int field, const Taps<T>& taps, bool sources) const override {
    static const std::string label = "halocline::stencil::taps";
    const Index count = std::ssize(taps.taps);
    for_each_cell(label, space_, {.hi = {1, 1, count}},
                  ApplyTap<T>{Indexed(cells), field, taps.taps.data(), count, taps.table, sources});
  }

  [[nodiscard]] double reduce(const Communicator& world, Reduction reduction, const Box& box,
                              const Array<T>& values) const override {
    static const std::string label = "halocline::stencil::reduce";
    if (const auto space = host()) return reduce_on_host(*space, world, reduction, box, values);
    if (reduction != Reduction::sum)
      return world.all_reduce(extreme(label, reduction == Reduction::max, box, values), reduction);
    const auto [z, y, x] = box.lo;
    return reproducible_sum(world, label, Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>(space_, 0, box.cells()),
                            ValueAt<T>{Indexed(values), z, y, x, box.extent(y_axis), box.extent(x_axis)});
  }

  [[nodiscard]] std::unique_ptr<Exchanger<T>> make_exchanger(const Communicator& world,
                                                             const Decomposition& decomposition, const HaloShape& shape,
                                                             std::span<const Array<T>> like,
                                                             const HaloOptions& options) const override {
    return std::make_unique<ExchangerOf<Space, T, Dim>>(space_, first_axis_fastest_,
                                                        Grid<Dim>(world, decomposition, shape), like, options);
  }

 private:
  template <class To, class From>
  void transfer(void* to, const void* from, std::size_t bytes) const {
    if (bytes == 0) return;
    using Kokkos::LayoutRight, Kokkos::MemoryUnmanaged;
    Kokkos::deep_copy(
        space_, Kokkos::View<char*, LayoutRight, To, MemoryUnmanaged>(static_cast<char*>(to), bytes),
        Kokkos::View<const char*, LayoutRight, From, MemoryUnmanaged>(static_cast<const char*>(from), bytes));
    fence();
  }

  /// Halves the box until one cell is left.
  [[nodiscard]] double extreme(const std::string& label, bool greatest, Box box, const Array<T>& values) const {
    if (box.empty()) return greatest ? -HUGE_VAL : HUGE_VAL;
    for (int axis = 0; axis < max_dimensions; ++axis) {
      while (box.extent(axis) > 1) {
        Point shift{};
        shift[axis] = divide_up(box.extent(axis), 2);
        Box upper = box;
        upper.lo[axis] = box.hi[axis] = box.lo[axis] + shift[axis];
        for_each_cell(label, space_, upper, FoldExtreme<T>{Indexed(values), shift[0], shift[1], shift[2], greatest});
      }
    }
    T value = 0;
    download(&value, values.at(box.lo), sizeof(T));
    return value;
  }

  Space space_;
  bool first_axis_fastest_;
};

}  // namespace halocline::stencil
