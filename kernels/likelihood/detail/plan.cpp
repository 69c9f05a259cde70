#include "plan.hpp"

#include <algorithm>

namespace halocline::likelihood {
namespace {

std::vector<int> outputs_that_matter(const Term& term) {
  const auto count = static_cast<int>(term.arguments.size());
  std::vector<int> outputs{0};
  for (int i = 0; i < count; ++i) {
    if (!term.arguments[i].varies()) continue;
    outputs.push_back(1 + i);
    for (int j = 0; j <= i && !term.shape->series; ++j) {
      if (term.arguments[j].varies()) outputs.push_back(1 + count + pair_index(i, j));
    }
  }
  std::ranges::sort(outputs);
  return outputs;
}

/// In operations an event: a shape's formula, and loading and storing its outputs.
double shape_cost(const Term& term, int order) {
  const auto count = static_cast<int>(term.arguments.size());
  return term.shape->cost * (term.shape->series ? 1 + count : 1) + 4 * term.shape->outputs(count, order);
}

}  // namespace

int Plan::Piece::output_count(int order) const {
  return term.shape == nullptr ? 1 : term.shape->outputs(static_cast<int>(term.arguments.size()), order);
}

std::span<const int> Plan::Piece::moments(int order) const {
  return {outputs.begin(), std::ranges::lower_bound(outputs, order == 0 ? 0 : output_count(order))};
}

Plan::Plan(const Model& model) : parameters(model.parameters) {
  for (const Species& species : model.species) {
    Product& product = products.emplace_back();
    product.factors.push_back(make_factor(-1, {}, {Term{.shares = {{species.yield}}}}));
    for (int observable = 0; observable < std::ssize(model.ranges); ++observable) {
      if (const Density& density = species.densities[observable]; parameters_of(density).empty()) {
        product.constant_observables.push_back(observable);
      } else {
        product.factors.push_back(make_factor(observable, model.ranges[observable], density));
      }
    }
    if (!product.constant_observables.empty()) product.cached_column = cached_columns++;
    add_crossings(product);
  }
}

Plan::Factor Plan::make_factor(int observable, Range range, const Density& density) {
  Factor factor{.observable = observable, .range = range, .parameters = parameters_of(density), .row = rows};
  rows += 1 + static_cast<int>(factor.parameters.size());
  for (const Term& term : density) {
    factor.pieces.push_back({.term = term, .row = rows, .outputs = outputs_that_matter(term)});
    rows += factor.pieces.back().output_count(2);
  }
  return factor;
}

void Plan::add_crossings(const Product& product) {
  for (std::size_t later = 0; later < product.factors.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      for (const int q : product.factors[earlier].parameters) {
        for (const int p : product.factors[later].parameters) crossings.emplace_back(p, q);
      }
    }
  }
}

void Plan::set(const Values& values, int order) {
  for_each_piece(*this, [&](const Factor& factor, Piece& piece) {
    piece.arguments = piece.term.arguments_at(values);
    piece.coefficient = piece.term.coefficient(factor.range, values, order);
  });
}

int Plan::moment_count(int order) const {
  std::size_t count = 0;
  for_each_piece(*this, [&](const Factor&, const Piece& piece) { count += piece.moments(order).size(); });
  return static_cast<int>(count);
}

int Plan::sum_count(const Request& request) const {
  return first_moment + moment_count(request.order) + (needs_scores(request) ? pair_count(parameters) : 0) +
         (request.order == 2 ? static_cast<int>(crossings.size()) : 0);
}

Evaluation Plan::conclude(const Request& request, std::span<const ExactSum> sums) const {
  Evaluation result{.nll = Taylor(0, parameters, request.order),
                    .events = static_cast<Index>(sums[events].value()),
                    .bad_events = static_cast<Index>(sums[bad_events].value())};
  Taylor& nll = result.nll;
  ExactSum total = sums[logs];
  auto next = sums.begin() + first_moment;
  for_each_piece(*this, [&](const Factor&, const Piece& piece) {
    if (piece.term.shape == nullptr) {
      nll += piece.coefficient;
      total += piece.coefficient.value;
    }
    std::vector<double> outputs(piece.output_count(request.order));
    for (const int output : piece.moments(request.order)) outputs[output] = -(next++)->value();
    nll += piece.coefficient * piece.term.lift(outputs, parameters, request.order);
  });
  result.set_nll(total);

  for (int pair = 0; pair < pair_count(parameters) && request.scores; ++pair)
    result.scores.push_back((next++)->value());
  if (request.order == 2) {
    for (double& derivative : nll.hessian) derivative += (next++)->value();
    for (const auto& [p, q] : crossings) nll.add_mixed(p, q, -(next++)->value());
  }
  return result;
}

double pass_cost(const Model& model, const Request& request) {
  constexpr double logarithm = 45;
  const Plan plan(model);
  double cost = logarithm + 2.5 * plan.sum_count(request);
  for_each_piece(plan, [&](const Plan::Factor& factor, const Plan::Piece& piece) {
    cost += piece.term.shape == nullptr ? 8 : shape_cost(piece.term, request.order);
    if (needs_scores(request)) cost += 8 * static_cast<double>(factor.parameters.size());
  });
  return cost;
}

double setup_cost(const Model& model) {
  double cost = 0;
  for (const Species& species : model.species) {
    for (const Density& density : species.densities) {
      if (!parameters_of(density).empty()) continue;
      for (const Term& term : density) cost += shape_cost(term, 0) + 8;
    }
  }
  return cost;
}

int pass_sums(const Model& model, const Request& request) { return Plan(model).sum_count(request); }
int cached_columns(const Model& model) { return Plan(model).cached_columns; }

}  // namespace halocline::likelihood
