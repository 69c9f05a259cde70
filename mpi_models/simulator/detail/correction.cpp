#include "correction.hpp"

#include <algorithm>
#include <cmath>

namespace halocline::detail {
namespace {

// Standard deviations of the factors' natural logarithms. A link's rate is the best known, and a library's software the
// least.
constexpr std::array<double, Parts::count> part_deviations{1.5, 0.7, 0.5, 0.15, 0.7};
constexpr double protocol_deviation = 0.1;
constexpr double algorithm_deviation = 0.2;
constexpr double step_deviation = 0.08;   // for each doubling of the nodes, anew
constexpr double trend_deviation = 0.03;  // the same in all of them
constexpr double row_deviation = 0.05;
// The doublings over which a factor changes:
constexpr double part_reach = 6;
constexpr double protocol_reach = 1;
constexpr double algorithm_reach = 3;
constexpr double ranks_reach = 3;

constexpr int linearisations = 3;

double square(double value) { return value * value; }

struct Likeness {
  double of_parts;   // a correlation
  double of_wholes;  // a covariance
};

Likeness likeness(const Correction::Case& a, const Correction::Case& b) {
  const double sizes_apart = std::abs(a.bytes - b.bytes);
  const double by_ranks = std::exp(-square((a.ranks_per_node - b.ranks_per_node) / ranks_reach) / 2);
  const double by_size = std::exp(-sizes_apart / part_reach);
  const double whole =
      square(protocol_deviation) * std::exp(-sizes_apart / protocol_reach) +
      square(algorithm_deviation) * std::exp(-std::abs(a.volume - b.volume) / algorithm_reach) +
      (square(step_deviation) * std::min(a.nodes, b.nodes) + square(trend_deviation) * a.nodes * b.nodes) * by_size;
  return {by_ranks * by_size, by_ranks * whole};
}

}  // namespace

/// The logarithm of a sum of parts is not linear in their factors, so these are Gauss-Newton steps.
Correction::Correction(const std::vector<Measurement>& measurements) {
  for (int step = 0; step < linearisations; ++step) {
    std::vector<Point> points;
    std::vector<double> misses;
    for (const auto& [of, seconds] : measurements) {
      const Point& point = points.emplace_back(corrected(of));
      misses.push_back(std::log(seconds) - point.log_seconds + point.linear_part);
    }
    points_ = std::move(points);
    factorize();
    substitute_forward(misses);
    for (std::size_t row = misses.size(); row-- > 0;) {
      misses[row] /= lower_[row][row];
      for (std::size_t column = 0; column < row; ++column) misses[column] -= lower_[row][column] * misses[row];
    }
    weights_ = std::move(misses);
  }
}

Correction::Point Correction::corrected(const Case& wanted) const {
  std::array<double, Parts::count> log_factors{};
  double log_whole = 0;
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    const auto [of_parts, of_wholes] = likeness(wanted, points_[i].of);
    for (std::size_t part = 0; part < Parts::count; ++part)
      log_factors[part] += weights_[i] * of_parts * square(part_deviations[part]) * points_[i].shares.seconds[part];
    log_whole += weights_[i] * of_wholes;
  }
  Point point{.of = wanted, .shares = wanted.parts, .linear_part = log_whole};
  for (std::size_t part = 0; part < Parts::count; ++part) point.shares.seconds[part] *= std::exp(log_factors[part]);
  const double total = point.shares.total();
  for (std::size_t part = 0; part < Parts::count; ++part)
    point.linear_part += (point.shares.seconds[part] /= total) * log_factors[part];
  point.log_seconds = std::log(total) + log_whole;
  return point;
}

double Correction::covariance(const Point& a, const Point& b) {
  double of_shares = 0;
  for (std::size_t part = 0; part < Parts::count; ++part)
    of_shares += square(part_deviations[part]) * a.shares.seconds[part] * b.shares.seconds[part];
  const auto [of_parts, of_wholes] = likeness(a.of, b.of);
  return of_parts * of_shares + of_wholes;
}

void Correction::factorize() {
  lower_.clear();
  for (const Point& point : points_) {
    std::vector<double> row;
    for (std::size_t i = 0; i < lower_.size(); ++i) row.push_back(covariance(point, points_[i]));
    substitute_forward(row);
    const double explained = std::inner_product(row.begin(), row.end(), row.begin(), 0.0);
    row.push_back(std::sqrt(std::max(covariance(point, point) - explained, 0.0) + square(row_deviation)));
    lower_.push_back(std::move(row));
  }
}

void Correction::substitute_forward(std::vector<double>& values) const {
  for (std::size_t row = 0; row < values.size(); ++row) {
    const std::vector<double>& factors = lower_[row];
    values[row] -= std::transform_reduce(factors.begin(), factors.end() - 1, values.begin(), 0.0);
    values[row] /= factors.back();
  }
}

Correction::Result Correction::at(const Case& wanted) const {
  const Point point = corrected(wanted);
  std::vector<double> known;
  for (const Point& other : points_) known.push_back(covariance(point, other));
  substitute_forward(known);
  const double unknown = covariance(point, point) - std::inner_product(known.begin(), known.end(), known.begin(), 0.0);
  return {.factor = points_.empty() ? 1 : std::exp(point.log_seconds) / wanted.parts.total(),
          .deviation = std::sqrt(std::max(unknown, 0.0) + square(row_deviation))};
}

}  // namespace halocline::detail
