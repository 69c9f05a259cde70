#include "sweep.hpp"

#include <cfloat>

namespace halocline::likelihood {

using detail::broadcast;
using detail::select;

namespace {

/// A row is read in one burst, which leaves the hardware no time to fetch ahead by itself.
void prefetch_next(const Tiles& tiles, Index tile, int column) {
  if (column < 0 || tile + 1 == tiles.count()) return;
  for (int i = 0; i < tile_events; i += 64 / sizeof(double)) __builtin_prefetch(&tiles(tile + 1, column)[i]);
}

}  // namespace

Sweep::Sweep(const Plan& plan, const Events& events, const Tiles& cached)
    : plan_(plan), events_(events), cached_(cached) {
  ones_.fill(1);
}

void Sweep::begin(const Request& request) {
  request_ = request;
  sums_.clear();
  first_bad_event_ = events_.count;
}

void Sweep::add_block(Index first, Index end) {
  if (sums_.empty()) {  // here, so that the memory is this thread's own
    sums_.resize(plan_.sum_count(request_));
    block_sums_.resize(sums_.size());
    rows_.resize(plan_.rows);
    scores_.resize(plan_.parameters);
  }
  for (tile_ = first; tile_ < end; ++tile_) add_tile();
  for (std::size_t i = 0; i < sums_.size(); ++i) block_sums_[i].move_into(sums_[i]);
}

void Sweep::add_tile() {
  species_.clear();
  for (const Product& product : plan_.products) {
    prefetch_next(cached_, tile_, product.cached_column);
    for (const Factor& factor : std::span(product.factors).subspan(1)) evaluate_shapes(factor);
    species_.push_back(times_factors(ones_, product, rows_[product.factors[0].row]));
  }
  combine(species_, total_);
  const Row& weight = weights();
  add_logarithms(weight);
  sums_[Plan::events] += events_.filled(tile_);
  if (request_.order == 0) return;

  next_sum_ = block_sums_.data() + Plan::first_moment;
  for (const Product& product : plan_.products) add_moments(product);
  if (!needs_scores(request_)) return;

  std::ranges::fill(scores_, Row{});
  for (const Product& product : plan_.products) add_slopes(product);
  add_score_products(weight);
  if (request_.order < 2) return;

  for (const Product& product : plan_.products) add_crossings(product);
}

const Row& Sweep::weights() {
  const Row& given = events_.weighted ? events_.tiles(tile_, events_.observables) : ones_;
  const int filled = events_.filled(tile_);
  if (filled == tile_events) return given;
  mask_.fill(0);
  std::copy_n(given.begin(), filled, mask_.begin());
  return mask_;
}

void Sweep::evaluate_shapes(const Factor& factor) {
  const Row& x = events_.tiles(tile_, factor.observable);
  prefetch_next(events_.tiles, tile_, factor.observable);
  summands_.clear();
  for (const Plan::Piece& piece : factor.pieces) {
    piece.term.shape->evaluate[request_.order](piece.arguments, factor.range, x, &rows_[piece.row]);
    summands_.push_back({piece.coefficient.value, &rows_[piece.row]});
  }
  if (summands_.size() > 1) combine(summands_, rows_[factor.row]);
}

const Row& Sweep::output(const Product& product, const Plan::Piece& piece, int index) const {
  if (piece.term.shape != nullptr) return rows_[piece.row + index];
  return product.cached_column < 0 ? ones_ : cached_(tile_, product.cached_column);
}

ScaledRow Sweep::times_factors(const Row& start, const Product& product, Row& room, std::size_t but,
                               std::size_t and_but) {
  double scale = 1;
  multiplicands_.clear();
  const auto take = [&](const Row& row) {
    if (&row != &ones_) multiplicands_.push_back(&row);
  };
  take(start);
  for (std::size_t i = 0; i < product.factors.size(); ++i) {
    if (i == but || i == and_but) continue;
    const Factor& factor = product.factors[i];
    const bool mixture = factor.pieces.size() > 1;
    take(mixture ? rows_[factor.row] : output(product, factor.pieces[0], 0));
    if (!mixture) scale *= factor.pieces[0].coefficient.value;
  }
  if (multiplicands_.size() < 2) return {scale, multiplicands_.empty() ? &ones_ : multiplicands_[0]};
  multiply(scale, multiplicands_, room);
  return {1, &room};
}

[[gnu::flatten]] void Sweep::add_logarithms(const Row& weight) {
  CompensatedSum sum = block_sums_[Plan::logs];
  detail::PackMask all_good = Pack{} == Pack{};
  for (int i = 0; i < row_packs; ++i) {
    const Pack total = packs(total_)[i];
    const detail::PackMask good = (total >= DBL_MIN) & (total <= DBL_MAX);
    all_good &= good;
    packs(room_)[i] = select(good, total, broadcast(1.0));
  }
  for (int i = 0; i < row_packs; ++i) sum += -packs(weight)[i] * detail::log_of_normal(packs(room_)[i]);
  block_sums_[Plan::logs] = sum;
  for (int i = 0; i < row_packs && request_.order > 0; ++i) {
    packs(inverse_)[i] = 1 / packs(room_)[i];
    packs(weighted_inverse_)[i] = packs(weight)[i] * packs(inverse_)[i];
  }
  for (int lane = 0; lane < detail::lanes; ++lane) {
    if (all_good[lane] == 0) return note_bad_events(weight);
  }
}

void Sweep::note_bad_events(const Row& weight) {
  for (int i = 0; i < tile_events; ++i) {
    if (weight[i] == 0 || (total_[i] >= DBL_MIN && total_[i] <= DBL_MAX)) continue;
    sums_[Plan::bad_events] += 1;
    first_bad_event_ = std::min(first_bad_event_, tile_ * tile_events + i);
  }
}

void Sweep::add_moments(const Product& product) {
  for (std::size_t i = 0; i < product.factors.size(); ++i) {
    const auto [scale, others] = times_factors(weighted_inverse_, product, room_, i);
    for (const Plan::Piece& piece : product.factors[i].pieces) {
      for (const int index : piece.moments(request_.order))
        *next_sum_++ += scale * dot(*others, output(product, piece, index));
    }
  }
}

/// Finds each factor's derivatives, and adds what they bring to those of ln F.
void Sweep::add_slopes(const Product& product) {
  for (std::size_t i = 0; i < product.factors.size(); ++i) {
    const Factor& factor = product.factors[i];
    const auto [scale, others] = times_factors(inverse_, product, room_, i);
    for (std::size_t k = 0; k < factor.parameters.size(); ++k) {
      const int parameter = factor.parameters[k];
      summands_.clear();
      for (const Plan::Piece& piece : factor.pieces) {
        summands_.push_back({piece.coefficient.gradient[parameter], &output(product, piece, 0)});
        for (int j = 0; j < std::ssize(piece.arguments); ++j) {
          if (piece.term.arguments[j].parameter == parameter)
            summands_.push_back({piece.coefficient.value, &output(product, piece, 1 + j)});
        }
      }
      combine(summands_, rows_[factor.row + 1 + k]);
      for (int at = 0; at < row_packs; ++at)
        packs(scores_[parameter])[at] += scale * packs(*others)[at] * packs(slope(factor, k))[at];
    }
  }
}

void Sweep::add_score_products(const Row& weight) {
  for (int i = 0; i < tile_events; ++i) more_room_[i] = request_.scores ? weight[i] * weight[i] : weight[i];
  for (int p = 0; p < plan_.parameters; ++p) {
    multiply(1, std::array<const Row*, 2>{&more_room_, &scores_[p]}, room_);
    for (int q = 0; q <= p; ++q) *next_sum_++ += dot(room_, scores_[q]);
  }
}

void Sweep::add_crossings(const Product& product) {
  for (std::size_t i = 0; i < product.factors.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const Factor& later = product.factors[i];
      const Factor& earlier = product.factors[j];
      const auto [scale, others] = times_factors(weighted_inverse_, product, more_room_, i, j);
      for (std::size_t q = 0; q < earlier.parameters.size(); ++q) {
        multiply(scale, std::array{others, &slope(earlier, q)}, room_);
        for (std::size_t p = 0; p < later.parameters.size(); ++p) *next_sum_++ += dot(room_, slope(later, p));
      }
    }
  }
}

}  // namespace halocline::likelihood
