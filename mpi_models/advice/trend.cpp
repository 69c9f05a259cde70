#include <algorithm>
#include <cmath>

#include <halocline/mpi_models/schedule.hpp>
#include <halocline/mpi_models/trend.hpp>

namespace halocline {
namespace {

/// The nearest run that is about a doubling from the last, since noise swamps the slope between closer ones.
const Timed& doubling_before(std::span<const Timed> runs) {
  const auto near = std::ranges::find_if(runs, [&](const Timed& run) { return run.cores > 0.6 * runs.back().cores; });
  return near == runs.begin() ? runs.front() : near[-1];
}

}  // namespace

double last_loss(std::span<const Timed> runs) {
  const auto cost = [](const Timed& run) { return run.seconds * run.cores / run.work; };
  const Timed& before = doubling_before(runs);
  return std::log(cost(runs.back()) / cost(before)) / std::log(runs.back().cores / before.cores);
}

Trend continue_trend(std::span<const Timed> runs, double cores, double work, const TrendRule& rule) {
  const Timed& last = runs.back();
  const double doublings = std::log2(cores / last.cores);
  const double measured_doublings = std::log2(last.cores / doubling_before(runs).cores);
  const double loss = std::max(last_loss(runs), 0.0) + rule.least_loss;  // what caches gave, they do not give again

  // The loss is a logistic function of the doublings, and was seen in the middle of the measured ones.
  const double shrinking = std::clamp(1 - std::log2(work / last.work) / doublings, 0.0, 1.0);
  const double rate = shrinking * std::log(rule.growth);
  double lost_doublings = loss * doublings;
  if (loss < 1 && rate > 1e-3) {
    const double odds = loss / (1 - loss) * std::exp(rate * measured_doublings / 2);
    lost_doublings = (std::log1p(odds * std::exp(rate * doublings)) - std::log1p(odds)) / rate;
  }
  const double seconds = last.seconds * work / last.work * std::exp2(lost_doublings - doublings);

  const double noise = std::log1p(last.noise) / range_deviations;
  const double distance = std::max(doublings, 0.5) / std::sqrt(std::min(measured_doublings, 1.0));
  const auto reach = [&](double deviation) { return range_deviations * std::hypot(deviation * distance, noise); };
  return {seconds, seconds * std::exp(-reach(rule.below)), seconds * std::exp(reach(rule.above))};
}

}  // namespace halocline
