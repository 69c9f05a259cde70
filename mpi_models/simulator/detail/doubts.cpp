#include "doubts.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

namespace halocline::detail {

void Doubts::stake(Part part, const std::string& assumption, double seconds, double skew) {
  if (!(seconds > 0)) return;
  Stake& stake = stakes_[assumption];
  stake.seconds[index_of(part)] += seconds;
  stake.skew = skew;
}

/// Waiting counts for the messages of other ranks, as far as they took longer, and else for all parts alike.
Doubts::ByPart Doubts::shares_of(const Prediction& prediction) {
  ByPart shares{};
  shares[index_of(computation)] = prediction.split.compute;
  double waiting = prediction.split.waiting;
  for (const Mechanism mechanism : all_mechanisms | std::views::reverse) {
    const double own = prediction.split.transfer[mechanism];
    const double waited_for = std::clamp(prediction.most_transfer[mechanism] - own, 0.0, std::max(waiting, 0.0));
    shares[index_of(mechanism)] = own + waited_for;
    waiting -= waited_for;
  }
  if (const double total = std::reduce(shares.begin(), shares.end()); total > 0) {
    for (double& share : shares) share /= total;
  }
  return shares;
}

void Doubts::complete(Prediction& prediction) const {
  const ByPart shares = shares_of(prediction);
  const double computing = shares[index_of(computation)];
  for (const auto& [assumption, below, above, of] : whole_) {
    const double share = of == Doubt::Of::all ? 1 : of == Doubt::Of::computation ? computing : 1 - computing;
    // The other part stays as it is, however far this one is out.
    const auto of_all = [&](double deviation) {
      return std::abs(std::log1p(share * std::expm1(range_deviations * deviation))) / range_deviations;
    };
    prediction.doubts.push_back(share == 1 ? Doubt{assumption, below, above}
                                           : Doubt{assumption, of_all(-below), of_all(above)});
  }
  for (const auto& [assumption, stake] : stakes_) {
    double below = 0;
    for (std::size_t part = 0; part < shares.size(); ++part) {
      if (spent_[part] > 0) below += shares[part] * stake.seconds[part] / spent_[part];
    }
    prediction.doubts.push_back({assumption, below, below * stake.skew});
  }
  std::ranges::sort(prediction.doubts, {},
                    [](const Doubt& one) { return std::pair(-one.below - one.above, one.assumption); });

  double below = 0;
  double above = 0;
  for (const Doubt& doubt : prediction.doubts) {
    prediction.assumptions.push_back(doubt.assumption);
    below = std::hypot(below, doubt.below);
    above = std::hypot(above, doubt.above);
  }
  prediction.low_seconds = prediction.seconds * std::exp(-range_deviations * below);
  prediction.high_seconds = prediction.seconds * std::exp(range_deviations * above);
}

}  // namespace halocline::detail
