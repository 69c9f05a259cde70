#include "field_kind.hpp"

#include <limits>

namespace halocline::detail {
namespace {

/// Where a message has the copy's runs.
Copy::End end_to_end(const Copy& copy, Index offset) {
  Copy::End end{.offset = offset, .strides = {{copy.run_bytes}}};
  for (int loop = 1; loop < copy.loops; ++loop) end.strides[loop] = end.strides[loop - 1] * copy.counts[loop - 1];
  return end;
}

}  // namespace

FieldKind::FieldKind(const Outline& outline, const AgreedField& field)
    : field_(field),
      rank_(outline.rank()),
      dimensions_(outline.dimensions()),
      listed_(!outline.blocks()),
      trades_(outline.trades(field.staggered)) {
  std::size_t sets = 0;
  for (const Trade& trade : trades_) sets += trade.sends.size() + trade.receives.size();
  for (Cut* const one : {&whole_, &shallow_}) {
    one->moves.reserve(sets);  // so the shares' spans hold
    cut(std::numeric_limits<Index>::max(), *one);
  }
}

const std::vector<TradeShares>& FieldKind::shares(const std::optional<PerAxis<Index>>& depth) {
  if (!depth) return whole_.shares;
  if (*depth != shallow_.depth) cut(*depth, shallow_);
  return shallow_.shares;
}

void FieldKind::cut(const PerAxis<Index>& depth, Cut& result) const {
  result.depth = depth;
  result.moves.clear();
  result.shares.clear();
  const auto share_of = [&](const std::vector<CellSet>* owned, const std::vector<CellSet>* ghosts) {
    const std::size_t first = result.moves.size();
    Index bytes = 0;
    for (std::size_t i = 0; i < (owned != nullptr ? owned : ghosts)->size(); ++i) {
      const Move move =
          move_of(owned != nullptr ? &(*owned)[i] : nullptr, ghosts != nullptr ? &(*ghosts)[i] : nullptr, depth, bytes);
      if (move.copy.bytes() > 0) result.moves.push_back(move);
      if (owned == nullptr || ghosts == nullptr) bytes += move.copy.bytes();
    }
    return Share{std::span(result.moves).subspan(first), bytes};
  };
  for (const Trade& trade : trades_) {
    TradeShares& shares = result.shares.emplace_back();
    shares.sent = share_of(&trade.sends, trade.rank == rank_ ? &trade.receives : nullptr);
    if (trade.rank != rank_) shares.received = share_of(nullptr, &trade.receives);
  }
}

/// An end without cells is the message.
Move FieldKind::move_of(const CellSet* owned, const CellSet* ghosts, const PerAxis<Index>& depth,
                        Index message_offset) const {
  const FieldLayout& layout = field_.layout;
  Move move{.copy = {.loops = layout.rank, .element_bytes = layout.element_bytes, .run_bytes = layout.element_bytes}};
  Copy& copy = move.copy;
  const auto in_field = [&](const CellSet& set) {
    const Box box = set.part.within(depth);
    Copy::End end{.list = set.list};
    for (int loop = 0; loop < copy.loops; ++loop) {
      const int axis = field_.first_axis_fastest ? loop : layout.rank - 1 - loop;
      const int along = axis - layout.first_cell_axis(dimensions_);
      const bool of_cells = along >= 0 && along < dimensions_;
      const Index first = of_cells ? box.lo[along] : 0;
      if (along == 0) copy.listed = loop;
      copy.counts[loop] = of_cells ? box.extent(along) : layout.extents[axis];
      move.corner[loop] = along == 0 && listed_ ? set.position : first;
      end.strides[loop] = layout.stride_bytes[axis];
      end.offset += first * end.strides[loop];
    }
    return end;
  };
  if (ghosts != nullptr) copy.ghost = in_field(*ghosts);
  if (owned != nullptr) copy.owned = in_field(*owned);  // last, since the corner is this end's
  if (owned == nullptr) copy.owned = end_to_end(copy, message_offset);
  if (ghosts == nullptr) copy.ghost = end_to_end(copy, message_offset);
  move.merged = copy.merged();
  move.repeats = owned != nullptr && owned->repeats;
  return move;
}

}  // namespace halocline::detail
