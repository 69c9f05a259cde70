#pragma once

#ifndef __NVCC__  // which fails on vector types

#include <algorithm>
#include <array>

#include <halocline/kernels/pack_square.hpp>
#include <halocline/kernels/stencil/host_kernel.hpp>
#include <halocline/kernels/stencil/rule.hpp>

// The loops below are fast only as straight code, with the update and every offset in line.
#define HALOCLINE_IN_LINE __attribute__((always_inline))

namespace halocline::stencil {

/// Calls visit(0), visit(1), ... in line, so that arrays which they index can stay in registers.
template <int Count, class Visit>
HALOCLINE_IN_LINE inline void unrolled(const Visit& visit) {
  [&]<int... I>(std::integer_sequence<int, I...>)
      HALOCLINE_IN_LINE { (visit(I), ...); }(std::make_integer_sequence<int, Count>{});
}

/// A Rule in the vectors that this file is compiled for.
///
/// Every thread reads it at every row, and a processor then also fetches the cache lines round it. So it is padded, and
/// belongs on the heap: on a thread's stack it costs two threads a fifth of their speed.
template <class Rule, class T = typename Rule::Scalar>
class alignas(2048) VectorKernel final : public HostKernel<T> {
  using Pack = halocline::detail::PackOf<T>;
  static constexpr int lanes = halocline::detail::lanes_in<Pack>;
  using Vector = Lanes<T, lanes>;

  // A tile computes a block of cells before it stores any. The compiler then loads once what several of them read, and
  // computes once what they share.
  static constexpr int planes = Rule::dimensions == 1 ? 1 : Rule::results > 2 ? 2 : 4;
  static constexpr int vectors = Rule::dimensions < 3 && Rule::fields == 1 && sizeof(Pack) == 64 ? 3 : 2;

  /// A sweep's loads are not aligned. Each one of 64 bytes spans two cache lines, which is slow unless both are near.
  static constexpr int streaming_lanes = std::min<int>(lanes, 32 / sizeof(T));

 public:
  explicit VectorKernel(const Rule& rule) : rule_(rule) {}

  [[nodiscard]] typename HostKernel<T>::Registers registers() const override { return {lanes, vectors, planes}; }
  [[nodiscard]] bool takes_cell() const override { return Rule::takes_cell; }

  void sweep(const SweepRows<T>& rows) const override {
    const Index width = rows.box.extent(x_axis);
    if (width >= lanes && !rows.streams) return sweep_rows<lanes>(rows);
    width >= streaming_lanes ? sweep_rows<streaming_lanes>(rows) : sweep_rows<1>(rows);
  }

  void update(const TileRows<T>& rows) const override {
    rows.light ? update_rows<true>(rows) : update_rows<false>(rows);
  }

  void interleave(const T* cells, Index count, Index more, T* row) const override {
    transpose(
        count, [=](Index j, int lane) HALOCLINE_IN_LINE { return Vector::load(cells + lane * count + j); },
        [=](Index j, int i, const Vector& vector) HALOCLINE_IN_LINE {
          if (j + i < count) vector.store(row + (j + i) * lanes);
        });
    for (Index j = 0; j < more; ++j) continue_row(row + j * lanes, count * lanes);
  }

  void deinterleave(const T* row, Index count, Index wanted, T* cells, T* spare) const override {
    // The lanes whose stores would reach past what is wanted go through `spare`.
    const Index safe = std::max<Index>(wanted - registers().overhang(count), 0);
    const Index direct = static_cast<unsigned>(safe) / static_cast<unsigned>(count) * count;
    transpose(
        count, [=](Index j, int i) HALOCLINE_IN_LINE { return Vector::load(row + std::min(j + i, count - 1) * lanes); },
        [=](Index j, int lane, const Vector& vector)
            HALOCLINE_IN_LINE { vector.store((lane * count < direct ? cells : spare) + lane * count + j); });
    std::copy(spare + direct, spare + wanted, cells + direct);
  }

 private:
  template <class Visit>
  HALOCLINE_IN_LINE static void for_each_updated(const Visit& visit) {
    unrolled<Rule::changed>([&](int field) HALOCLINE_IN_LINE {
      if (Rule::role(field) == Role::updated) visit(field);
    });
  }

  template <bool Light>
  [[gnu::flatten, gnu::noinline]] void update_rows(const TileRows<T>& tile) const {
    constexpr Index pitch = ring_pitch_bytes / sizeof(T);
    // Local copies stay in registers: the compiler cannot know that the stores below leave the originals alone.
    const Rule rule = rule_;
    const Point reach = Light ? Point{Rule::dimensions > 1 ? 1 : 0, Rule::dimensions > 2 ? 1 : 0, 1} : tile.reach;
    const Index length = tile.vectors * lanes;
    const T* const ahead = tile.ahead;
    std::array<RingCursor<T>, Rule::fields> fields;
    unrolled<Rule::fields>([&](int field) HALOCLINE_IN_LINE { fields[field] = tile.fields[field]; });
    const auto address = [&](int field, Index plane, Index dy, Index dx) HALOCLINE_IN_LINE {
      return fields[field].planes[plane] + fields[field].offset + dy * pitch + dx * lanes;
    };
    const auto target = [&](int field, Index plane) HALOCLINE_IN_LINE {
      const int levels = field + 1 < Rule::changed && Rule::role(field + 1) == Role::previous ? 2 : 1;
      return address(field + levels - 1, plane - levels * reach[z_axis], -levels * reach[y_axis],
                     -levels * reach[x_axis]);
    };

    Index first = 0;
    do {
      std::array<typename Rule::template Values<lanes>, std::size_t{planes} * vectors> block;
      unrolled<planes * vectors>([&](int i) HALOCLINE_IN_LINE {
        const int plane = i % planes;
        const Index at = first + Index{i / planes} * lanes;
        const auto load = [&](int field, Index dz, Index dy, Index dx) HALOCLINE_IN_LINE {
          const Vector value = Vector::load(address(field, plane + dz, dy, dx) + at);
          return Light ? in_register(value) : value;
        };
        Cell<lanes> cell{};
        if constexpr (Rule::takes_cell)
          cell = {{{tile.z_indices[plane], tile.y_index, Lanes<int, lanes>::load(tile.x_indices + at)}}, tile.step};
        const auto values = rule(load, cell);
        unrolled<Rule::results>([&](int result) HALOCLINE_IN_LINE { block[i][result] = settled(values[result]); });
      });
      for_each_updated([&](int field) HALOCLINE_IN_LINE {
        unrolled<planes * vectors>([&](int i) HALOCLINE_IN_LINE {
          block[i][Rule::result_of(field)].store(target(field, i % planes) + first + Index{i / planes} * lanes);
        });
      });
      unrolled<divide_up(vectors * sizeof(Pack), 64)>(
          [&](int line) HALOCLINE_IN_LINE { fetch(ahead + first + line * (64 / sizeof(T))); });
      first += Index{vectors} * lanes;
    } while (first < length);

    for (Index at = 0; at < 2 * reach[x_axis] * lanes; at += lanes) {
      for_each_updated([&](int field) HALOCLINE_IN_LINE {
        unrolled<planes>([&](int plane) HALOCLINE_IN_LINE { continue_row(target(field, plane) + at, length); });
      });
    }
  }

  template <int N>
  [[gnu::flatten, gnu::noinline]] void sweep_rows(const SweepRows<T>& rows) const {
    using Values = typename Rule::template Values<N>;
    const Rule rule = rule_;
    const Box box = rows.box;
    const Index z_stride = rows.fields[0].cells.strides[z_axis];
    const Index y_stride = rows.fields[0].cells.strides[y_axis];
    const Index front = rows.reach[z_axis] * z_stride;
    const Index last = box.extent(x_axis) - N;
    std::array<const T*, Rule::fields> from;
    std::array<T*, Rule::changed> to{};
    unrolled<Rule::fields>([&](int field) HALOCLINE_IN_LINE { from[field] = rows.fields[field].cells.at(box.lo); });
    for_each_updated([&](int field) HALOCLINE_IN_LINE { to[field] = rows.fields[field].result.at(box.lo); });

    const auto sweep_row = [&](Index z, Index y) HALOCLINE_IN_LINE {
      const Index row = (z - box.lo[z_axis]) * z_stride + (y - box.lo[y_axis]) * y_stride;
      const auto compute = [&](Index x) HALOCLINE_IN_LINE {
        const Index at = opaque(row + x);
        const auto load = [&](int field, Index dz, Index dy, Index dx) HALOCLINE_IN_LINE {
          return Lanes<T, N>::load(from[field] + (dz * z_stride + dy * y_stride + dx) + at);
        };
        return rule(load, cell_at<N>(rows, z, y, box.lo[x_axis] + x));
      };
      const auto store = [&](Index x, const Values& values) HALOCLINE_IN_LINE {
        for_each_updated([&](int field)
                             HALOCLINE_IN_LINE { values[Rule::result_of(field)].store(to[field] + row + x); });
      };
      const auto fetch_ahead = [&](Index x) HALOCLINE_IN_LINE {
        unrolled<Rule::fields>([&](int field) HALOCLINE_IN_LINE {
          fetch(from[field] + row + (Rule::role(field) == Role::updated ? front : 0) + 2 * y_stride + x);
        });
      };

      // A long row's stores are aligned. What is then left at its ends is covered by vectors that overlap the others.
      // They are computed before any is stored, since a result may take the place of the earlier time level.
      const Index first =
          last < Index{8} * N ? 0 : static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to[0] + row) / sizeof(T) % N);
      const bool has_tail = (last - first) % N != 0;
      const Values head = first > 0 ? compute(0) : Values{};
      const Values tail = has_tail ? compute(last) : Values{};
      for (Index x = first; x <= last; x += N) {
        // Three dimensions have too many short streams for a processor to foresee.
        if constexpr (N > 1 && Rule::dimensions == 3) fetch_ahead(x);
        store(x, compute(x));
      }
      if (first > 0) store(0, head);
      if (has_tail) store(last, tail);
    };
    for (Index z = box.lo[z_axis]; z < box.hi[z_axis]; ++z) {
      for (Index y = box.lo[y_axis]; y < box.hi[y_axis]; ++y) sweep_row(z, y);
    }
  }

  template <int N>
  HALOCLINE_IN_LINE static Cell<N> cell_at(const SweepRows<T>& rows, Index z, Index y, Index x) {
    if constexpr (!Rule::takes_cell) return {};
    using Indices = Lanes<int, N>;
    const Index width = rows.extents[x_axis];
    const Indices along = x >= 0 && x + N <= width
                              ? static_cast<int>(x) + Indices::generate([](int lane) { return lane; })
                              : Indices::generate([=](int lane) { return wrap(x + lane, width); });
    return {{{wrap(z, rows.extents[z_axis]), wrap(y, rows.extents[y_axis]), along}}, rows.step};
  }

  /// Covers a row of `count` vectors by squares, of which the last may overlap. In a row that is shorter than one, each
  /// lane's cells run on into the next lane's, so the stores are in order.
  template <class Load, class Store>
  HALOCLINE_IN_LINE static void transpose(Index count, const Load& load, const Store& store) {
    for (Index first = 0; first < count; first += lanes) {
      const Index j = std::clamp<Index>(count - lanes, 0, first);
      halocline::detail::Square<Pack> square;
      unrolled<lanes>([&](int i) HALOCLINE_IN_LINE { square[i] = load(j, i).vector; });
      halocline::detail::transpose<Pack>(square);
      unrolled<lanes>([&](int i) HALOCLINE_IN_LINE { store(j, i, Vector::of(square[i])); });
    }
  }

  /// The vector `length` after this one holds the cells that follow: those of the next lanes.
  HALOCLINE_IN_LINE static void continue_row(T* vector, Index length) {
    Vector::of(halocline::detail::shift_down<Pack>(Vector::load(vector).vector)).store(vector + length);
  }

  /// GCC would rather load a value again for each use, and loads are the scarcer.
  HALOCLINE_IN_LINE static Vector in_register(Vector value) {
#if defined(__x86_64__) && !defined(__clang__)
    asm("" : "+v"(value.vector));
#endif
    return value;
  }

  /// It would give each row that a sweep reads a counter of its own, and spend more on those than on a short row.
  HALOCLINE_IN_LINE static Index opaque(Index value) {
    asm("" : "+r"(value));
    return value;
  }

  /// It would also put off all arithmetic until the stores, and run out of registers for what it has loaded.
  HALOCLINE_IN_LINE static Vector settled(Vector value) {
#if defined(__x86_64__) && !defined(__clang__)
    asm volatile("" : "+v"(value.vector));
#endif
    return value;
  }

  Rule rule_;
};

}  // namespace halocline::stencil

#undef HALOCLINE_IN_LINE

#endif
