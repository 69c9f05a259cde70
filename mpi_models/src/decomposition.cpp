#include <optional>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/mpi_models/decomposition.hpp>
#include <halocline/mpi_models/error.hpp>

namespace halocline {
namespace {

/// Far beyond any memory, and low enough that counts of bytes cannot overflow.
constexpr double max_cells = 0x1p56;

/// Largest first.
std::vector<Index> divisors(Index number) {
  std::vector<Index> found;
  for (Index low = 1; low * low <= number; ++low) {
    if (number % low != 0) continue;
    found.push_back(low);
    if (low * low != number) found.push_back(number / low);
  }
  std::ranges::sort(found, std::greater{});
  return found;
}

/// Lower is better: idle ranks first, then the area of all cuts.
std::pair<Index, double> badness(const Point& extents, const Point& blocks) {
  const auto cells = static_cast<double>(Box{.hi = extents}.cells());
  Index busy = 1;
  double area = 0;
  for (int axis = 0; axis < max_dimensions; ++axis) {
    const Index filled = std::min(blocks[axis], extents[axis]);
    busy *= filled;
    area += static_cast<double>(filled - 1) * (cells / static_cast<double>(extents[axis]));
  }
  return {-busy, area};
}

/// Ties go to cuts across the slower axes, whose faces are contiguous.
std::optional<Point> choose_blocks(const Point& extents, Index ranks, const PerAxis<Index>& fixed) {
  std::optional<Point> best;
  for (const Index first : divisors(ranks)) {
    for (const Index second : divisors(ranks / first)) {
      const Point blocks{first, second, ranks / first / second};
      const auto allowed = [&](int axis) { return fixed[axis] == 0 || fixed[axis] == blocks[axis]; };
      if (!allowed(0) || !allowed(1) || !allowed(2)) continue;
      if (!best || badness(extents, blocks) < badness(extents, *best)) best = blocks;
    }
  }
  return best;
}

}  // namespace

Decomposition::Decomposition(std::span<const Index> extents, int ranks, PerAxis<bool> periodic, PerAxis<Index> blocks)
    : dimensions_(static_cast<int>(extents.size())), periodic_(periodic) {
  if (dimensions_ < 1 || dimensions_ > max_dimensions) {
    throw InputError(fmt::format("a grid has 1 to 3 dimensions, not {}", dimensions_));
  }
  double cells = 1;
  for (const Index extent : extents) cells *= static_cast<double>(std::max<Index>(extent, 0));
  if (cells < 1 || cells > max_cells) {
    throw InputError(fmt::format("a grid has from 1 to 2^56 cells, not {}", fmt::join(extents, "x")));
  }
  std::ranges::copy(extents, extents_.begin());

  for (int axis = dimensions_; axis < max_dimensions; ++axis) blocks[axis] = 1;
  const auto chosen = choose_blocks(extents_, ranks, blocks);
  if (!chosen) {
    throw InputError(fmt::format("a grid of {} blocks does not match the job's {} rank{}",
                                 fmt::join(&blocks[0], &blocks[0] + dimensions_, "x"), ranks, ranks == 1 ? "" : "s"));
  }
  blocks_ = *chosen;
}

}  // namespace halocline
