#include "box_copy.hpp"

#include <algorithm>
#include <cstring>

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
void move_runs(std::byte* field, Index stride, Packed* packed, Index runs, Index run_bytes) {
  const auto loop = [&](Index bytes) __attribute__((always_inline)) {
    for (Index run = 0; run < runs; ++run) move(field + run * stride, packed + run * bytes, bytes);
  };
  switch (run_bytes) {  // a run of one or two scalars should be one instruction
    case 4:
      return loop(4);
    case 8:
      return loop(8);
    case 16:
      return loop(16);
    default:
      return loop(run_bytes);
  }
}

}  // namespace

BoxCopy::BoxCopy(const FieldLayout& layout, const Box& box) : run_bytes_(layout.element_bytes) {
  for (int step = 0; step < layout.dimensions; ++step) {
    const int axis = layout.first_axis_fastest ? step : layout.dimensions - 1 - step;
    const Index count = box.extent(axis);
    const Index stride = layout.stride_bytes[axis];
    offset_ += box.lo[axis] * stride;
    if (count == 1) continue;
    if (runs_ == 1 && stride == run_bytes_) {
      run_bytes_ *= count;
    } else if (runs_ == 1) {
      runs_ = count;
      run_stride_ = stride;
    } else {
      planes_ = count;
      plane_stride_ = stride;
    }
  }
}

template <class Packed>
void BoxCopy::copy_runs(std::byte* field, Packed* packed, Index first, Index last) const {
  if (planes_ == 1)
    return move_runs(field + first * run_stride_, run_stride_, packed + first * run_bytes_, last - first, run_bytes_);
  for (Index plane = first / runs_, run = first % runs_; first < last; ++plane, run = 0) {
    const Index count = std::min(runs_ - run, last - first);
    move_runs(field + plane * plane_stride_ + run * run_stride_, run_stride_, packed + first * run_bytes_, count,
              run_bytes_);
    first += count;
  }
}

template <class Packed>
void BoxCopy::copy(const std::string& label, const Workers& workers, std::byte* field, Packed* packed) const {
  field += offset_;
  const Index all_runs = planes_ * runs_;
  const Index run_lines = divide_up(run_bytes_, line_bytes);
  if (workers.count == 1 || all_runs * run_lines < min_threaded_lines) return copy_runs(field, packed, 0, all_runs);
  workers.run(label, [&](int worker) {
    if (all_runs > 1) {
      return copy_runs(field, packed, even_cut(all_runs, workers.count, worker),
                       even_cut(all_runs, workers.count, worker + 1));
    }
    const auto cut = [&](int part) {
      return std::min(even_cut(run_lines, workers.count, part) * line_bytes, run_bytes_);
    };
    move(field + cut(worker), packed + cut(worker), cut(worker + 1) - cut(worker));
  });
}

void BoxCopy::pack(const Workers& workers, std::byte* field, std::byte* packed) const {
  static const std::string label = "halocline::halo::pack";
  copy(label, workers, field, packed);
}

void BoxCopy::unpack(const Workers& workers, std::byte* field, const std::byte* packed) const {
  static const std::string label = "halocline::halo::unpack";
  copy(label, workers, field, packed);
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
