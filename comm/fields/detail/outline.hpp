#pragma once

// Which of a rank's cells go to whom, whether they are a Grid's or an IndexMap's.

#include <optional>
#include <vector>

#include <halocline/mpi_models/halo_geometry.hpp>

#include "copy.hpp"

namespace halocline::detail {

/// Cells that travel together, in a field's own indices.
struct CellSet {
  HaloPart part;
  // Of an IndexMap:
  Index list = Copy::no_list;  ///< Where its items begin in the outline's lists; the box then only counts them.
  Index position = 0;          ///< Of its first item, among all that the rank sends.
  bool repeats = false;        ///< Some item is there twice.
};

/// With one peer in one phase.
using Trade = NeighbourWith<CellSet>;

/// The trades of one phase.
struct TradeRange {
  std::size_t first = 0;
  std::size_t last = 0;
};

class Outline {
 public:
  struct Blocks {
    Decomposition decomposition;
    HaloShape shape;  ///< Of the cells.
    HaloOrder order;
  };

  /// For fields with any of these `staggerings`.
  Outline(int rank, Blocks blocks, const std::vector<PerAxis<bool>>& staggerings);
  Outline(int rank, const std::vector<IndexNeighbour>& neighbours);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int dimensions() const { return blocks_ ? blocks_->decomposition.dimensions() : 1; }
  /// Empty for an IndexMap.
  [[nodiscard]] const std::optional<Blocks>& blocks() const { return blocks_; }
  [[nodiscard]] HaloShape shape_with(const PerAxis<bool>& staggered) const;

  [[nodiscard]] const std::vector<TradeRange>& phases() const { return phases_; }
  /// Of each trade. Within a phase, they are in the order in which an accumulation takes them.
  [[nodiscard]] const std::vector<int>& peers() const { return peers_; }
  /// One for each of the peers, though it may be empty.
  [[nodiscard]] std::vector<Trade> trades(const PerAxis<bool>& staggered) const;

  [[nodiscard]] const std::vector<Index>& lists() const { return lists_; }
  /// As a CopyTable has them.
  [[nodiscard]] std::vector<Index> chains() const;

 private:
  CellSet add_list(const std::vector<Index>& items, Index position);

  int rank_;
  std::optional<Blocks> blocks_;
  std::vector<TradeRange> phases_;
  std::vector<int> peers_;
  std::vector<Trade> listed_trades_;
  std::vector<Index> lists_;
};

}  // namespace halocline::detail
