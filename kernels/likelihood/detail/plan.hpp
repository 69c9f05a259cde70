#pragma once

// A model, laid out for passes over events.
//
// F is a sum of products of factors, and a factor a sum of pieces c(parameters) g(x; arguments). A pass sums, for each
// piece, g and its derivatives times w (dF / d factor) / F. The chain rule through c, which holds the normalisation,
// the fractions or the yield, is then applied once and not for each event.

#include <utility>
#include <vector>

#include <halocline/kernels/likelihood/likelihood.hpp>

namespace halocline::likelihood {

struct Plan {
  struct Piece {
    Term term;
    int row = 0;               ///< The first of the shape's outputs in a worker's scratch.
    std::vector<int> outputs;  ///< Those that matter: no derivative by a constant.
    // At the present values:
    Values arguments;
    Taylor coefficient;

    [[nodiscard]] int output_count(int order) const;
    /// Those of `outputs` up to that order.
    [[nodiscard]] std::span<const int> moments(int order) const;
  };

  /// A density that varies; or the yield times those that do not, as one piece without a shape.
  struct Factor {
    int observable = -1;
    Range range;
    std::vector<Piece> pieces;
    std::vector<int> parameters;
    int row = 0;  ///< Of its value, which its derivatives by `parameters` follow.
  };

  struct Product {
    std::vector<Factor> factors;  ///< The yield's is first.
    std::vector<int> constant_observables;
    int cached_column = -1;  ///< Which holds the product of their densities.
  };

  /// The sums of a pass come in this order: these three; the pieces' moments; with scores or order 2, the scores'
  /// products by pair_index; with order 2, the crossings.
  enum Sum : std::uint8_t { logs, events, bad_events, first_moment };

  int parameters = 0;
  std::vector<Product> products;
  /// For each two factors of a product, the later first, each parameter of the one with each of the other.
  std::vector<std::pair<int, int>> crossings;
  int rows = 0;
  int cached_columns = 0;

  explicit Plan(const Model& model);

  void set(const Values& values, int order);
  [[nodiscard]] int moment_count(int order) const;
  [[nodiscard]] int sum_count(const Request& request) const;
  /// From the sums over all events.
  [[nodiscard]] Evaluation conclude(const Request& request, std::span<const ExactSum> sums) const;

 private:
  Factor make_factor(int observable, Range range, const Density& density);
  void add_crossings(const Product& product);
};

inline bool needs_scores(const Request& request) { return request.scores || request.order == 2; }

/// Calls visit(factor, piece) in the order of the sums.
template <class AnyPlan, class Visit>
void for_each_piece(AnyPlan& plan, Visit visit) {
  for (auto& product : plan.products) {
    for (auto& factor : product.factors) {
      for (auto& piece : factor.pieces) visit(factor, piece);
    }
  }
}

}  // namespace halocline::likelihood
