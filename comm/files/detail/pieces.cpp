#include "pieces.hpp"

#include <algorithm>
#include <numeric>

#include <halocline/base/refusal.hpp>

namespace halocline::detail {
namespace {

constexpr Index max_piece_bytes = 4 << 20;

Index product_of(std::span<const Index> numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), Index{1}, std::multiplies{});
}

/// A lattice of equal pieces, laid over a slab.
class Lattice {
 public:
  Lattice(const Slab& slab, int element_bytes, std::span<const Index> chunk)
      : slab_(slab), corner_(slab.start), lengths_(chunk.begin(), chunk.end()), counts_(slab.counts.size()) {
    lengths_.resize(counts_.size(), 1);
    if (slab.elements() == 0) return;
    Index room = max_piece_bytes / element_bytes / product_of(lengths_);  // in chunks
    for (Index axis = std::ssize(counts_) - 1; axis >= 0; --axis) {
      corner_[axis] -= corner_[axis] % lengths_[axis];
      const Index chunks = divide_up(slab.start[axis] + slab.counts[axis] - corner_[axis], lengths_[axis]);
      const Index taken = std::clamp<Index>(room, 1, chunks);
      room /= taken;
      lengths_[axis] *= taken;
      counts_[axis] = divide_up(chunks, taken);
    }
  }

  [[nodiscard]] Index pieces() const { return product_of(counts_); }

  /// Empty past the last.
  [[nodiscard]] Slab piece(Index number) const {
    Slab piece{slab_.start, std::vector<Index>(counts_.size())};
    if (number >= pieces()) return piece;
    for (Index axis = std::ssize(counts_) - 1; axis >= 0; number /= counts_[axis--]) {
      const Index first = corner_[axis] + number % counts_[axis] * lengths_[axis];
      piece.start[axis] = std::max(first, slab_.start[axis]);
      piece.counts[axis] = std::min(first + lengths_[axis], slab_.start[axis] + slab_.counts[axis]) - piece.start[axis];
    }
    return piece;
  }

  [[nodiscard]] Index most_elements() const { return std::min(product_of(lengths_), slab_.elements()); }

 private:
  Slab slab_;
  std::vector<Index> corner_;
  std::vector<Index> lengths_;
  std::vector<Index> counts_;
};

}  // namespace

Index Slab::elements() const { return product_of(counts); }

Slab slab_of(const ArrayShare& share) {
  return {share.start, {share.own.extents.begin(), share.own.extents.begin() + share.own.rank}};
}

AnyArray part_of(const ArrayShare& share, const Slab& piece) {
  std::vector<Index> start(piece.start.size());
  std::ranges::transform(piece.start, share.start, start.begin(), std::minus{});
  return share.own.part(start, piece.counts);
}

ArrayShare in_file_order(ArrayShare share, AxisOrder order) {
  if (order == AxisOrder::c) return share;
  std::ranges::reverse(share.shape);
  std::ranges::reverse(share.start);
  share.own = share.own.transposed();
  return share;
}

void move_pieces(const Communicator& communicator, const Slab& own, int element_bytes, const MovePiece& move,
                 std::span<const Index> chunk) {
  const Lattice lattice(own, element_bytes, chunk);
  const Index turns = communicator.all_reduce(lattice.pieces(), Reduction::max);
  std::vector<std::byte> buffer;
  communicator.agree([&] { buffer.resize(lattice.most_elements() * element_bytes); });
  for (Index turn = 0; turn < turns; ++turn) {
    const Slab piece = lattice.piece(turn);
    communicator.agree([&] { move(piece, std::span(buffer).first(piece.elements() * element_bytes)); });
  }
}

void check_visible(const Communicator& communicator, const std::filesystem::path& path,
                   const std::filesystem::path& name) {
  communicator.agree([&] {
    if (std::error_code ignored; std::filesystem::exists(path, ignored)) return;
    reject("{}: rank {} cannot see this file; all nodes must share its file system", name.string(),
           communicator.rank());
  });
}

}  // namespace halocline::detail
