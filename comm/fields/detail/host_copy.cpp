#include "host_copy.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace halocline::detail {
namespace {

/// Runs of one word, which is an instruction.
template <class Word>
void copy_words(std::byte* to, Index to_stride, const std::byte* from, Index from_stride, Index count) {
  using Line [[gnu::vector_size(line_bytes)]] = Word;
  constexpr Index words = line_bytes / sizeof(Word);
  // A message is packed a line at a time, since the core need not fetch a line that it writes whole.
  for (; to_stride == sizeof(Word) && count >= words; count -= words, to += line_bytes) {
    Line line{};
#pragma GCC unroll 16
    for (Index i = 0; i < words; ++i, from += from_stride) {
      Word word = 0;
      std::memcpy(&word, from, sizeof word);
      line[i] = word;
    }
    std::memcpy(to, &line, line_bytes);
  }
  for (; count > 0; --count, to += to_stride, from += from_stride) std::memcpy(to, from, sizeof(Word));
}

template <Index Bytes>
void copy_short_runs(const Runs& runs) {
  runs.for_each([](std::byte* to, const std::byte* from) { std::memcpy(to, from, Bytes); });
}

void copy_any_runs(const Runs& runs) {
  switch (runs.bytes) {  // a run of a few scalars should be an instruction or two
    case 4:
      return copy_short_runs<4>(runs);
    case 8:
      return copy_short_runs<8>(runs);
    case 16:
      return copy_short_runs<16>(runs);
    case 24:
      return copy_short_runs<24>(runs);
    default:
      return runs.for_each([bytes = runs.bytes](std::byte* to, const std::byte* from) { copy_bytes(to, from, bytes); });
  }
}

void copy_runs(const Runs& runs) {
  if (runs.to.list != nullptr || runs.from.list != nullptr) return copy_any_runs(runs);
  copy_row(runs.to.base, runs.to.stride, runs.from.base, runs.from.stride, runs.count, runs.bytes);
}

/// The runs of one end from `position` on, as far as the fastest loop goes.
template <class Byte>
Runs::End<Byte> row_at(const HostCopy& job, const Copy::End& end, Byte* base, const Counters& position) {
  Runs::End<Byte> row{.base = base + end.offset, .stride = end.strides[0]};
  const int listed = end.list == Copy::no_list ? -1 : job.copy.listed;
  for (int loop = listed == 0 ? 1 : 0; loop < job.copy.loops; ++loop)
    row.base += (loop == listed ? job.lists[end.list + position[loop]] : position[loop]) * end.strides[loop];
  if (listed == 0) row.list = job.lists + end.list + position[0];
  return row;
}

/// Moves the runs from `first` up to `last`, and of each the `bytes` that begin at `skipped`.
void move_runs(const HostCopy& job, MoveRuns move, Index first, Index last, Index skipped, Index bytes) {
  const Copy& copy = job.copy;
  Counters position{};
  for (Index loop = 0, rest = first; rest > 0; rest /= copy.counts[loop++]) position[loop] = rest % copy.counts[loop];
  while (first < last) {
    const Runs runs{.to = row_at(job, job.reverse ? copy.owned : copy.ghost, job.to + skipped, position),
                    .from = row_at(job, job.reverse ? copy.ghost : copy.owned, job.from + skipped, position),
                    .count = std::min(copy.counts[0] - position[0], last - first),
                    .bytes = bytes};
    move(runs);
    first += runs.count;
    position[0] = 0;
    for (int loop = 1; loop < copy.loops && ++position[loop] == copy.counts[loop]; ++loop) position[loop] = 0;
  }
}

}  // namespace

void copy_row(std::byte* to, Index to_stride, const std::byte* from, Index from_stride, Index count, Index bytes) {
  if (bytes == sizeof(std::uint64_t)) return copy_words<std::uint64_t>(to, to_stride, from, from_stride, count);
  if (count == 1) return copy_bytes(to, from, bytes);
  if (bytes == sizeof(std::uint32_t)) return copy_words<std::uint32_t>(to, to_stride, from, from_stride, count);
  copy_any_runs({{to, to_stride}, {from, from_stride}, count, bytes});
}

void HostCopy::run(const Workers& workers, const std::string& label) const { run(workers, label, copy_runs, true); }

void HostCopy::run(const Workers& workers, const std::string& label, MoveRuns move, bool shared) const {
  const Index runs = copy.runs();
  if (!shared || !worth_threads(copy) || workers.count() == 1)
    return move_runs(*this, move, 0, runs, 0, copy.run_bytes);
  workers.run(label, [&](int worker) {
    const auto share = [&](Index total) {
      return std::pair(even_cut(total, workers.count(), worker), even_cut(total, workers.count(), worker + 1));
    };
    if (copy.run_bytes < Workers::min_threaded_lines * line_bytes) {
      const auto [first, last] = share(runs);
      if (first < last) move_runs(*this, move, first, last, 0, copy.run_bytes);
      return;
    }
    // Long runs may be fewer than the threads, so each takes a slice of every one.
    const Index unit = line_bytes * copy.element_bytes;
    const auto [first, last] = share(divide_up(copy.run_bytes, unit));
    const Index begin = std::min(first * unit, copy.run_bytes);
    move_runs(*this, move, 0, runs, begin, std::min(last * unit, copy.run_bytes) - begin);
  });
}

void touch(const Workers& workers, std::span<std::byte> buffer) {
  const Index bytes = std::ssize(buffer);
  if (bytes < Workers::min_threaded_lines * line_bytes) return std::fill(buffer.begin(), buffer.end(), std::byte{});
  workers.run("halocline::halo::first_touch", [&](int worker) {
    std::fill(buffer.begin() + even_cut(bytes, workers.count(), worker),
              buffer.begin() + even_cut(bytes, workers.count(), worker + 1), std::byte{});
  });
}

}  // namespace halocline::detail
