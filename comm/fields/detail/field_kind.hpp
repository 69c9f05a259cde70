#pragma once

#include <optional>
#include <span>
#include <vector>

#include "field_checks.hpp"
#include "outline.hpp"

namespace halocline::detail {

/// The copy of one CellSet of one field.
struct Move {
  Copy copy;  ///< With a loop for each of the View's indices.
  Copy merged;
  Counters corner;  ///< As a PlacedCopy has it.
  bool repeats = false;
};

/// A field's part in a message.
struct Share {
  std::span<const Move> moves;
  Index bytes = 0;
};

/// A field's parts in a Trade. The rank's trade with itself has only sends, which go straight to the ghosts.
struct TradeShares {
  Share sent;
  Share received;
};

/// All planned fields of one layout, and how they are copied.
///
/// A message follows the View's indices, the first or the last fastest, so two ranks agree whatever their strides.
class FieldKind {
 public:
  FieldKind(const Outline& outline, const AgreedField& field);
  FieldKind(FieldKind&&) = default;

  [[nodiscard]] const AgreedField& field() const { return field_; }
  [[nodiscard]] std::size_t most_moves() const { return whole_.moves.size(); }

  /// By trade. It allocates nothing, and stays as it is until another `depth` is asked for.
  [[nodiscard]] const std::vector<TradeShares>& shares(const std::optional<PerAxis<Index>>& depth);

  int planned = 0;  ///< So many fields are of this kind.
  int chosen = 0;   ///< In the present step.

 private:
  struct Cut {
    PerAxis<Index> depth;
    std::vector<Move> moves;
    std::vector<TradeShares> shares;
  };

  void cut(const PerAxis<Index>& depth, Cut& result) const;
  [[nodiscard]] Move move_of(const CellSet* owned, const CellSet* ghosts, const PerAxis<Index>& depth,
                             Index message_offset) const;

  AgreedField field_;
  int rank_;
  int dimensions_;
  bool listed_;
  std::vector<Trade> trades_;
  Cut whole_;
  Cut shallow_;
};

}  // namespace halocline::detail
