#include "weights.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace halocline::likelihood {

void WeightTail::add(double weight) {
  constexpr std::size_t most_kept = 3000;
  if (weight == 0) return;
  ++count_;
  if (heaviest_.size() == most_kept) {
    if (std::abs(weight) <= heaviest_.top()) return;
    heaviest_.pop();
  }
  heaviest_.push(std::abs(weight));
}

double WeightTail::index() const {
  std::vector<double> logarithms(heaviest_.size());  // falling
  for (auto rest = heaviest_; !rest.empty(); rest.pop()) logarithms[rest.size() - 1] = std::log(rest.top());
  const auto among = [&](Index heaviest) {
    double sum = 0;
    for (Index i = 0; i < heaviest; ++i) sum += logarithms[i] - logarithms[heaviest];
    return heaviest > 0 ? sum / static_cast<double>(heaviest) : 0;
  };
  const Index tail = std::min({count_ / 5, static_cast<Index>(3 * std::sqrt(count_)), std::ssize(logarithms) - 1});
  return std::min(among(tail), among(tail / 3));  // a step between two kinds of event shows in only one of them
}

/// A few heavy events draw the fit to themselves, so their scatter about it, from which the errors come, is too small.
/// And where the weights have a long tail, a sample that looks even has only missed the events that matter.
std::string judge_weights(const Census& census, std::size_t parameters) {
  constexpr double longest_tail = 0.65;
  const double needed =
      census.weight_tail > longest_tail ? 1000 : std::max(50.0, 10.0 * static_cast<double>(parameters));
  const double sharing = census.sharing_events();
  if (census.equal_weights || sharing >= std::min(needed, 0.75 * static_cast<double>(census.events))) return "";
  return fmt::format(
      "the weights are too uneven for errors to hold: the {} events count as {:.0f} of equal weight, and it takes "
      "{:.0f}",
      census.events, std::floor(sharing), needed);
}

}  // namespace halocline::likelihood
