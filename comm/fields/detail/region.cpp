#include "region.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

namespace halocline::detail {
namespace {

constexpr Index line_bytes = 64;

/// Waking the threads takes microseconds, in which one of them moves about this many cache lines.
constexpr Index min_threaded_lines = 1024;

/// Between cores, a loop of vector moves is up to several times as fast as the string instructions and streaming
/// stores that the C library picks for large blocks.
[[gnu::always_inline]] inline void copy_bytes(std::byte* to, const std::byte* from, Index bytes) {
  Index done = 0;
  for (; done + line_bytes <= bytes; done += line_bytes) {
    std::memcpy(to + done, from + done, line_bytes);
    asm volatile("");  // or the compiler turns the loop back into memcpy
  }
#pragma GCC unroll 6
  for (Index piece = line_bytes / 2; piece > 0; piece /= 2) {
    if ((bytes & piece) == 0) continue;
    std::memcpy(to + done, from + done, piece);
    done += piece;
  }
}

// The direction follows from which side is const.
[[gnu::always_inline]] inline void move(std::byte* field, std::byte* packed, Index bytes) {
  copy_bytes(packed, field, bytes);
}
[[gnu::always_inline]] inline void move(std::byte* field, const std::byte* packed, Index bytes) {
  copy_bytes(field, packed, bytes);
}

template <class Packed>
void copy_runs(const Runs& runs, Packed* packed) {
  const auto loop = [&](Index bytes) __attribute__((always_inline)) {
    runs.for_each(packed, [bytes](std::byte* run, Packed* at) __attribute__((always_inline)) { move(run, at, bytes); });
  };
  switch (runs.bytes) {  // a run of a few scalars should be an instruction or two
    case 4:
      return loop(4);
    case 8:
      return loop(8);
    case 16:
      return loop(16);
    case 24:
      return loop(24);
    default:
      return loop(runs.bytes);
  }
}

/// All of `inner`, once for each of `count` shifts.
template <class Shift>
std::vector<Index> repeated(const std::vector<Index>& inner, Index count, Shift shift) {
  std::vector<Index> offsets;
  offsets.reserve(inner.size() * count);
  for (Index step = 0; step < count; ++step) {
    for (const Index offset : inner) offsets.push_back(offset + shift(step));
  }
  return offsets;
}

int nth_fastest(const FieldLayout& layout, int n) { return layout.first_axis_fastest ? n : layout.rank - 1 - n; }

}  // namespace

Region::Region(const FieldLayout& layout, int dimensions, const Box& box)
    : element_bytes_(layout.element_bytes), run_bytes_(element_bytes_) {
  for (int n = 0; n < layout.rank; ++n) {
    const int axis = nth_fastest(layout, n);
    if (const int along = axis - first_cell_axis(layout, dimensions); along >= 0 && along < dimensions) {
      add_axis(box.lo[along], box.extent(along), layout.stride_bytes[axis]);
    } else {
      add_axis(0, layout.extents[axis], layout.stride_bytes[axis]);
    }
  }
}

Region::Region(const FieldLayout& layout, std::span<const Index> cells)
    : element_bytes_(layout.element_bytes), run_bytes_(element_bytes_) {
  for (int n = 0; n < layout.rank; ++n) {
    if (const int axis = nth_fastest(layout, n); axis == first_cell_axis(layout, 1)) {
      add_list(cells, layout.stride_bytes[axis]);
    } else {
      add_axis(0, layout.extents[axis], layout.stride_bytes[axis]);
    }
  }
}

/// The new axis is slower than all so far. It lengthens the run if it can, else the row, else it makes more rows.
void Region::add_axis(Index first, Index count, Index stride) {
  for (Index& row : rows_) row += first * stride;
  const bool one_plain_row = rows_.size() == 1 && run_offsets_.empty();
  if (count == 1) return;
  if (one_plain_row && runs_ == 1 && stride == run_bytes_) {
    run_bytes_ *= count;
  } else if (one_plain_row && (runs_ == 1 || stride == runs_ * run_stride_)) {
    if (runs_ == 1) run_stride_ = stride;
    runs_ *= count;
  } else {
    rows_ = repeated(rows_, count, [&](Index step) { return step * stride; });
  }
}

void Region::add_list(std::span<const Index> cells, Index stride) {
  if (std::ranges::adjacent_find(cells, [](Index a, Index b) { return b != a + 1; }) == cells.end())
    return add_axis(cells.empty() ? 0 : cells.front(), std::ssize(cells), stride);
  const std::vector<Index> row = repeated({0}, runs_, [&](Index run) { return run * run_stride_; });
  const std::vector<Index> cell = repeated(row, std::ssize(rows_), [&](Index step) { return rows_[step]; });
  run_offsets_ = repeated(cell, std::ssize(cells), [&](Index step) { return cells[step] * stride; });
  runs_ = std::ssize(run_offsets_);
  rows_ = {0};

  std::vector<Index> sorted(cells.begin(), cells.end());
  std::ranges::sort(sorted);
  repeats_ = std::ranges::adjacent_find(sorted) != sorted.end();
}

std::optional<Index> Region::contiguous_from() const {
  return all_runs() == 1 ? std::optional(rows_.front()) : std::nullopt;
}

/// Calls move(runs, packed) for the runs from `first` up to `last`, a row at a time.
template <class Packed, class Move>
void Region::move_runs(std::byte* field, Packed* packed, Index first, Index last, Move move) const {
  const Index skipped_rows = first == 0 ? 0 : first / runs_;  // a division would show in the time of a small face
  for (Index row = skipped_rows, run = first - row * runs_; first < last; ++row, run = 0) {
    Runs runs{.base = field + rows_[row],
              .stride = run_stride_,
              .count = std::min(runs_ - run, last - first),
              .bytes = run_bytes_};
    if (run_offsets_.empty()) {
      runs.base += run * run_stride_;
    } else {
      runs.offsets = &run_offsets_[run];
    }
    move(runs, packed + first * run_bytes_);
    first += runs.count;
  }
}

template <class Packed, class Move>
void Region::move_all(const std::string& label, const Workers& workers, bool together, std::byte* field, Packed* packed,
                      Move move) const {
  const Index runs = all_runs();
  const Index run_lines = divide_up(run_bytes_, line_bytes);
  if (!together || workers.count == 1 || runs * run_lines < min_threaded_lines)
    return move_runs(field, packed, 0, runs, move);
  workers.run(label, [&](int worker) {
    const auto share = [&](Index total) {
      return std::pair(even_cut(total, workers.count, worker), even_cut(total, workers.count, worker + 1));
    };
    if (run_lines < min_threaded_lines) return move_runs(field, packed, share(runs).first, share(runs).second, move);
    // Long runs may be fewer than the threads, so each takes a slice of every one.
    const Index unit = std::lcm(line_bytes, element_bytes_);
    const auto [first, last] = share(divide_up(run_bytes_, unit));
    const Index begin = std::min(first * unit, run_bytes_);
    const Index bytes = std::min(last * unit, run_bytes_) - begin;
    move_runs(field, packed, 0, runs, [&](const Runs& whole, Packed* at) {
      whole.for_each(at, [&](std::byte* run, Packed* in) {
        move(Runs{.base = run + begin, .count = 1, .bytes = bytes}, in + begin);
      });
    });
  });
}

void Region::pack(const Workers& workers, const FieldRef& field, std::byte* packed) const {
  static const std::string label = "halocline::halo::pack";
  move_all(label, workers, true, field.data, packed, copy_runs<std::byte>);
}

void Region::unpack(const Workers& workers, const FieldRef& field, const std::byte* packed) const {
  static const std::string label = "halocline::halo::unpack";
  const bool combines = field.combine != nullptr;
  move_all(label, workers, !(combines && repeats_), field.data, packed,
           combines ? field.combine : copy_runs<const std::byte>);
}

void touch(const Workers& workers, std::span<std::byte> buffer) {
  const Index bytes = std::ssize(buffer);
  if (bytes < min_threaded_lines * line_bytes) return std::fill(buffer.begin(), buffer.end(), std::byte{});
  workers.run("halocline::halo::first_touch", [&](int worker) {
    std::fill(buffer.begin() + even_cut(bytes, workers.count, worker),
              buffer.begin() + even_cut(bytes, workers.count, worker + 1), std::byte{});
  });
}

}  // namespace halocline::detail
