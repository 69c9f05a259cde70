// Least absolute deviations, weighted by 1 / t. The error is convex and piecewise linear, so a best line passes
// through two samples, or through one with beta or tau at 0; the best slope through a given point is a weighted median.

#include "line_fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace halocline::detail {
namespace {

struct Vote {
  double value;
  double weight;
  std::size_t sample;
};

Vote weighted_median(std::span<Vote> votes) {
  const auto weight_of = [](std::span<Vote> some) {
    double total = 0;
    for (const Vote& vote : some) total += vote.weight;
    return total;
  };
  double wanted = weight_of(votes) / 2;
  while (votes.size() > 1) {
    const std::size_t half = votes.size() / 2;
    std::ranges::nth_element(votes, votes.begin() + static_cast<std::ptrdiff_t>(half), {}, &Vote::value);
    const double lower = weight_of(votes.first(half));
    votes = lower >= wanted ? votes.first(half) : votes.subspan(half);
    if (lower < wanted) wanted -= lower;
  }
  return votes.front();
}

class Fitter {
 public:
  explicit Fitter(std::span<const Sample> samples) : samples_(samples) { votes_.reserve(samples.size()); }

  Line unconstrained() {
    Line best{.total_error = std::numeric_limits<double>::infinity()};
    for (std::size_t pivot = samples_.size() / 2;;) {
      const auto x = static_cast<double>(samples_[pivot].bytes);
      const double y = samples_[pivot].seconds;
      const Vote slope = slope_through(x, y);
      const Line line = scored(y - slope.value * x, slope.value);
      if (!(line.total_error < best.total_error)) return best;
      best = line;
      pivot = slope.sample;
    }
  }

  Line through_origin() { return scored(0, slope_through(0, 0).value); }

  Line flat() {
    votes_.clear();
    for (const Sample& sample : samples_) votes_.push_back({sample.seconds, 1 / sample.seconds, 0});
    return scored(weighted_median(votes_).value, 0);
  }

 private:
  Vote slope_through(double x, double y) {
    votes_.clear();
    for (std::size_t i = 0; i < samples_.size(); ++i) {
      const double run = static_cast<double>(samples_[i].bytes) - x;
      if (run != 0) votes_.push_back({(samples_[i].seconds - y) / run, std::abs(run) / samples_[i].seconds, i});
    }
    return weighted_median(votes_);
  }

  [[nodiscard]] Line scored(double beta, double tau) const {
    Line line{.beta = beta, .tau = tau};
    for (const auto& [bytes, seconds] : samples_) {
      line.total_error += std::abs(beta + static_cast<double>(bytes) * tau - seconds) / seconds;
    }
    return line;
  }

  std::span<const Sample> samples_;
  std::vector<Vote> votes_;
};

}  // namespace

Line fit_line(std::span<const Sample> samples) {
  Fitter fitter(samples);
  const Line line = fitter.unconstrained();
  if (line.beta >= 0 && line.tau >= 0) return line;
  return std::ranges::min({fitter.flat(), fitter.through_origin()}, {}, &Line::total_error);
}

}  // namespace halocline::detail
