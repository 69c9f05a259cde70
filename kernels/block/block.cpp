#include <bit>
#include <cmath>
#include <span>
#include <vector>

#include <halocline/kernels/block.hpp>
#include <halocline/kernels/spaces.hpp>

namespace halocline {
namespace {

/// Calls visit(worker, row, global index of the row's first cell) for each row of the block.
template <class ExecutionSpace, int Dim, class Visit>
void for_each_row(const char* label, const ExecutionSpace& space, const Block<Dim>& block, const Visit& visit) {
  if (block.cells.empty()) return;
  Point shape = block.cells.extents();
  const Index length = std::exchange(shape[Dim - 1], 1);
  const Index rows = Box{.hi = shape}.cells();
  const int workers = space.concurrency();
  Kokkos::parallel_for(label, Kokkos::RangePolicy<ExecutionSpace>(space, 0, workers), [&](int worker) {
    for (Index row = even_cut(rows, workers, worker); row < even_cut(rows, workers, worker + 1); ++row) {
      Point cell = unravel(row, shape);
      double* first = block.field.data();
      for (int axis = 0; axis < Dim; ++axis) {
        cell[axis] += block.cells.lo[axis];
        first += (cell[axis] - block.origin[axis]) * static_cast<Index>(block.field.stride(axis));
      }
      visit(worker, std::span(first, length), ravel(cell, block.global_extents));
    }
  });
}

void merge(BlockSummary& total, const BlockSummary& part) {
  total.checksum += part.checksum;
  total.min = std::min(total.min, part.min);
  total.max = std::max(total.max, part.max);
  total.first_not_finite = std::min(total.first_not_finite, part.first_not_finite);
}

}  // namespace

template <class ExecutionSpace, int Dim>
void fill_with_noise(const ExecutionSpace& space, std::uint64_t seed, const Block<Dim>& block) {
  const std::uint64_t key = scramble(seed);
  for_each_row("halocline::block::fill", space, block, [key](int, std::span<double> row, Index index) {
    for (double& value : row) value = static_cast<double>(static_cast<Index>(scramble(key + index++) >> 11)) * 0x1p-53;
  });
}

template <class ExecutionSpace, int Dim>
BlockSummary summarize(const ExecutionSpace& space, const Block<Dim>& block) {
  std::vector<BlockSummary> parts(space.concurrency());
  for_each_row("halocline::block::summarize", space, block, [&](int worker, std::span<double> row, Index index) {
    BlockSummary summary = parts[worker];
    for (const double value : row) {
      BlockSummary cell{
          .checksum = scramble(std::bit_cast<std::uint64_t>(value) ^ scramble(index)), .min = value, .max = value};
      if (!std::isfinite(value)) cell.first_not_finite = index;
      merge(summary, cell);
      ++index;
    }
    parts[worker] = summary;
  });
  BlockSummary total;
  for (const BlockSummary& part : parts) merge(total, part);
  return total;
}

#define HALOCLINE_INSTANTIATE(Space)                                           \
  template void fill_with_noise(const Space&, std::uint64_t, const Block<2>&); \
  template void fill_with_noise(const Space&, std::uint64_t, const Block<3>&); \
  template BlockSummary summarize(const Space&, const Block<2>&);              \
  template BlockSummary summarize(const Space&, const Block<3>&);
HALOCLINE_FOR_EACH_SPACE(HALOCLINE_INSTANTIATE)

}  // namespace halocline
