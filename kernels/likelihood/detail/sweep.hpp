#pragma once

#include <vector>

#include "plan.hpp"
#include "rows.hpp"

namespace halocline::likelihood {

/// One thread's part of a pass: its scratch rows and its sums.
class alignas(128) Sweep {
 public:
  /// The arguments must outlive it.
  Sweep(const Plan& plan, const Events& events, const Tiles& cached);

  /// Starts a pass at the plan's present values.
  void begin(const Request& request);
  /// Adds the tiles of one block.
  void add_block(Index first, Index end);

  /// Empty if it has had no block.
  [[nodiscard]] const std::vector<ExactSum>& sums() const { return sums_; }
  /// The number of events, if it has met none.
  [[nodiscard]] Index first_bad_event() const { return first_bad_event_; }

 private:
  using Factor = Plan::Factor;
  using Product = Plan::Product;
  static constexpr std::size_t none = -1;

  void add_tile();
  const Row& weights();
  void evaluate_shapes(const Factor& factor);
  void add_logarithms(const Row& weight);
  void note_bad_events(const Row& weight);
  void add_moments(const Product& product);
  void add_slopes(const Product& product);
  void add_score_products(const Row& weight);
  void add_crossings(const Product& product);

  [[nodiscard]] const Row& output(const Product& product, const Plan::Piece& piece, int index) const;
  [[nodiscard]] const Row& slope(const Factor& factor, std::size_t k) const { return rows_[factor.row + 1 + k]; }
  /// `start` times the factors of `product`, but for up to two. It is in `room`, unless a row already holds it.
  ScaledRow times_factors(const Row& start, const Product& product, Row& room, std::size_t but = none,
                          std::size_t and_but = none);

  const Plan& plan_;
  const Events& events_;
  const Tiles& cached_;
  Request request_;
  Index tile_ = 0;

  Row ones_, mask_, total_, inverse_, weighted_inverse_, room_, more_room_;
  std::vector<Row> rows_;    // as the plan numbers them
  std::vector<Row> scores_;  // by parameter
  std::vector<const Row*> multiplicands_;
  std::vector<ScaledRow> summands_;
  std::vector<ScaledRow> species_;

  std::vector<CompensatedSum> block_sums_;
  CompensatedSum* next_sum_ = nullptr;
  std::vector<ExactSum> sums_;
  Index first_bad_event_ = events_.count;
};

}  // namespace halocline::likelihood
