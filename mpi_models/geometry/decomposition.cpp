#include <numeric>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/decomposition.hpp>

namespace halocline {
namespace {

/// Far beyond any memory, and low enough that counts of bytes cannot overflow.
constexpr double max_cells = 0x1p56;
constexpr int nobody = -1;

std::vector<Index> divisors(Index number) {
  std::vector<Index> found;
  for (Index low = 1; low * low <= number; ++low) {
    if (number % low != 0) continue;
    found.push_back(low);
    if (low * low != number) found.push_back(number / low);
  }
  return found;
}

std::vector<Point> factorisations(Index ranks, const PerAxis<Index>& fixed) {
  std::vector<Point> found;
  for (const Index first : divisors(ranks)) {
    for (const Index second : divisors(ranks / first)) {
      const Point blocks{first, second, ranks / first / second};
      const auto allowed = [&](int axis) { return fixed[axis] == 0 || fixed[axis] == blocks[axis]; };
      if (allowed(0) && allowed(1) && allowed(2)) found.push_back(blocks);
    }
  }
  return found;
}

void check_dimensions(std::int64_t dimensions) {
  if (dimensions < 1 || dimensions > max_dimensions) reject("a grid has 1 to 3 dimensions, not {}", dimensions);
}

Point checked_extents(std::span<const Index> extents) {
  check_dimensions(std::ssize(extents));
  double cells = 1;
  for (const Index extent : extents) cells *= static_cast<double>(std::max<Index>(extent, 0));
  if (cells < 1 || cells > max_cells) reject("a grid has from 1 to 2^56 cells, not {}", fmt::join(extents, "x"));
  Point all{1, 1, 1};
  std::ranges::copy(extents, all.begin());
  return all;
}

std::vector<Index> cuts_for(const std::vector<Index>& sizes, int axis, Index extent, Index blocks) {
  if (blocks != 0 && blocks != std::ssize(sizes))
    reject("axis {} has {} blocks, but {} block sizes", axis, blocks, sizes.size());
  std::vector<Index> cuts{0};
  for (const Index size : sizes) {
    if (size >= 0 && size <= extent - cuts.back()) cuts.push_back(cuts.back() + size);
  }
  if (cuts.size() <= sizes.size() || cuts.back() != extent) {
    reject("the block sizes along axis {} are {}; they must be at least 0 and add up to {}", axis,
           fmt::join(sizes, ", "), extent);
  }
  return cuts;
}

std::string describe(const Box& box, int dimensions) {
  std::vector<std::string> ranges(dimensions);
  for (int axis = 0; axis < dimensions; ++axis) ranges[axis] = fmt::format("[{}, {})", box.lo[axis], box.hi[axis]);
  return joined(ranges, " x ");
}

/// Every index along `axis` at which a box with cells begins or ends, rising.
std::vector<Index> cuts_between(std::span<const Box> boxes, int axis) {
  std::vector<Index> cuts;
  for (const Box& box : boxes) {
    if (!box.empty()) cuts.insert(cuts.end(), {box.lo[axis], box.hi[axis]});
  }
  std::ranges::sort(cuts);
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  if (cuts.empty()) throw InputError("no rank has any cells");
  if (cuts[0] != 0) reject("along axis {} the blocks begin at {}, not at 0", axis, cuts[0]);
  return cuts;
}

}  // namespace

Decomposition::Decomposition(std::span<const Index> extents, int ranks, PerAxis<bool> periodic, PerAxis<Index> blocks,
                             const BlockSizes& sizes)
    : Decomposition(alternatives(extents, ranks, periodic, blocks, sizes).front()) {}

std::vector<Decomposition> Decomposition::alternatives(std::span<const Index> extents, int ranks,
                                                       PerAxis<bool> periodic, PerAxis<Index> blocks,
                                                       const BlockSizes& sizes) {
  Decomposition common;
  common.extents_ = checked_extents(extents);
  common.dimensions_ = static_cast<int>(extents.size());
  common.ranks_ = ranks;
  common.periodic_ = periodic;
  if (sizes.size() > extents.size())
    reject("there are block sizes for {} axes, and the grid has {}", sizes.size(), extents.size());
  for (int axis = 0; axis < std::ssize(sizes); ++axis) {
    if (sizes[axis].empty()) continue;
    common.set_cuts(axis, cuts_for(sizes[axis], axis, extents[axis], blocks[axis]));
    blocks[axis] = common.blocks_[axis];
  }
  for (int axis = common.dimensions_; axis < max_dimensions; ++axis) blocks[axis] = 1;

  std::vector<Decomposition> found;
  for (const Point& counts : factorisations(ranks, blocks)) found.emplace_back(common).blocks_ = counts;
  if (found.empty()) {
    reject("a grid of {} blocks does not match the job's {} rank{}",
           fmt::join(&blocks[0], &blocks[0] + extents.size(), "x"), ranks, ranks == 1 ? "" : "s");
  }
  const auto busy = [](const Decomposition& one) {
    return one.filled_blocks(0) * one.filled_blocks(1) * one.filled_blocks(2);
  };
  const Index most = busy(std::ranges::max(found, {}, busy));
  std::erase_if(found, [&](const Decomposition& one) { return busy(one) < most; });
  // Ties go to cuts across the slower axes, whose faces are contiguous.
  std::ranges::sort(
      found, {}, [](const Decomposition& one) { return std::tuple(one.surface(), -one.blocks_[0], -one.blocks_[1]); });
  return found;
}

Decomposition Decomposition::from_boxes(int dimensions, std::span<const Box> boxes, PerAxis<bool> periodic) {
  check_dimensions(dimensions);
  Decomposition result;
  result.dimensions_ = dimensions;
  result.ranks_ = static_cast<int>(boxes.size());
  result.periodic_ = periodic;
  for (int axis = 0; axis < dimensions; ++axis) result.set_cuts(axis, cuts_between(boxes, axis));
  checked_extents(std::span(result.extents_).first(dimensions));

  std::vector<std::pair<Index, int>> taken;  // block and rank; those without cells go last
  const Index blocks = Box{.hi = result.blocks_}.cells();
  Index spare = blocks;
  for (int rank = 0; rank < result.ranks_; ++rank) {
    const Box& box = boxes[rank];
    Point position{};
    for (int axis = 0; axis < dimensions && !box.empty(); ++axis) {
      const std::vector<Index>& cuts = *result.cuts_[axis];
      position[axis] = std::ranges::lower_bound(cuts, box.lo[axis]) - cuts.begin();
      if (const Index next = cuts[position[axis] + 1]; next != box.hi[axis]) {
        reject(
            "rank {} has cells {}, but another block has an edge at {} along axis {}; cuts "
            "must go right through the grid",
            rank, describe(box, dimensions), next, axis);
      }
    }
    taken.emplace_back(box.empty() ? spare++ : ravel(position, result.blocks_), rank);
  }
  std::ranges::sort(taken);

  std::vector<int> owners;
  for (const auto& [block, rank] : taken) {
    if (block > std::ssize(owners)) break;
    if (block < std::ssize(owners))
      reject("ranks {} and {} both have cells {}", owners.back(), rank, describe(boxes[rank], dimensions));
    owners.push_back(rank);
  }
  if (std::ssize(owners) < blocks)
    reject("no rank has cells {}", describe(result.block_of(static_cast<int>(owners.size())), dimensions));
  return result.with_owners(std::move(owners));
}

Decomposition Decomposition::with_owners(std::vector<int> owners) const {
  std::vector<int> owned(ranks_, nobody);
  for (int block = 0; block < std::ssize(owners); ++block) {
    if (owners[block] >= 0 && owners[block] < ranks_) owned[owners[block]] = block;
  }
  if (owners.size() != owned.size() || std::ranges::count(owned, nobody) > 0)
    reject("the blocks' owners must name each of the {} ranks once", ranks_);
  Decomposition result = *this;
  result.owners_ = std::make_shared<const std::vector<int>>(std::move(owners));
  result.owned_ = std::make_shared<const std::vector<int>>(std::move(owned));
  return result;
}

void Decomposition::set_cuts(int axis, std::vector<Index> cuts) {
  extents_[axis] = cuts.back();
  blocks_[axis] = std::ssize(cuts) - 1;
  cuts_[axis] = std::make_shared<const std::vector<Index>>(std::move(cuts));
}

Point Decomposition::position_of(int rank) const { return unravel(owned_ ? (*owned_)[rank] : rank, blocks_); }

int Decomposition::rank_at(const Point& position) const {
  const auto block = static_cast<int>(ravel(position, blocks_));
  return owners_ ? (*owners_)[block] : block;
}

Index Decomposition::cut(int axis, Index block) const {
  if (!cuts_[axis]) return even_cut(extents_[axis], blocks_[axis], block);
  return (*cuts_[axis])[std::min(block, blocks_[axis])];
}

Index Decomposition::filled_blocks(int axis) const {
  if (!cuts_[axis]) return std::min(blocks_[axis], extents_[axis]);
  const std::vector<Index>& cuts = *cuts_[axis];
  return std::transform_reduce(cuts.begin() + 1, cuts.end(), cuts.begin(), Index{0}, std::plus{}, std::greater{});
}

Box Decomposition::block_of(int rank) const {
  const Point position = position_of(rank);
  Box block;
  for (int axis = 0; axis < max_dimensions; ++axis) {
    block.lo[axis] = cut(axis, position[axis]);
    block.hi[axis] = cut(axis, position[axis] + 1);
  }
  return block;
}

double Decomposition::surface() const {
  double area = 0;
  for (int axis = 0; axis < dimensions_; ++axis) {
    const Index section = domain().cells() / extents_[axis];
    area += static_cast<double>(filled_blocks(axis) - 1) * static_cast<double>(section);
  }
  return area;
}

}  // namespace halocline
