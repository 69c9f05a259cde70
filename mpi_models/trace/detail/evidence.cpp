#include "evidence.hpp"

#include <cmath>

#include <fmt/format.h>

namespace halocline::trace {
namespace {

// Standard deviations for each doubling of the ranks:
constexpr double least_computation_error = 0.04;
constexpr double least_communication_error = 0.06;
constexpr double unchecked_error = 0.2;
constexpr double irregular_error = 0.4;  // if all is irregular
constexpr double open_question_error = 0.1;

constexpr double notable_miss = 0.3;  // of a logarithm

double miss_of(const SelfCheck::Figure& figure, double negligible) {
  return std::abs(std::log((figure.predicted + negligible) / (figure.recorded + negligible)));
}

/// What the traffic and the work leave open.
void add_cautions(std::span<const Census> censuses, bool weak, std::vector<std::string>& doubts) {
  const Census& last = censuses.back();
  double messages = 0;
  std::map<PatternKey::Form, double> by_form;
  for (const auto& [key, tally] : last.tallies) {
    if (key.once || key.form == PatternKey::Form::collective) continue;
    messages += static_cast<double>(tally.sizes.size());
    by_form[key.form] += static_cast<double>(tally.sizes.size());
  }
  if (2 * by_form[PatternKey::Form::star] > messages)
    doubts.emplace_back(
        "one rank trades with all the others; if it deals out tasks, more ranks than tasks gain nothing");
  if (2 * by_form[PatternKey::Form::neighbours] > messages && last.grid.dimensions() == 1)
    doubts.emplace_back("the recorded ranks lie in one row; a long domain may be cut along more axes on more ranks");
  if (censuses.size() < 2 || last.loop.mean <= 0) return;
  const double power = power_between(censuses[0], last, [](const Census& census) { return census.loop.mean; });
  if (weak && power < -0.6) doubts.emplace_back("a rank's work shrinks with more ranks, as in a --strong series");
  if (!weak && power > -0.2) doubts.emplace_back("a rank's work hardly shrinks with more ranks, as in a --weak series");
}

}  // namespace

app::Evidence evidence_of(const Described& described, const GridRule& rule, std::span<const Census> censuses, bool weak,
                          const Recording& largest) {
  app::Evidence evidence{largest.ranks(), unchecked_error, unchecked_error, rule.doubts};
  if (const auto& check = described.check) {
    const double doublings =
        std::max(std::log2(static_cast<double>(largest.ranks()) / described.inputs.end()[-2].ranks), 0.5);
    const double calls = (check->messages.recorded / largest.ranks() + check->collectives.recorded) / 10 + 1;
    const SelfCheck::Figure communication{std::max(check->seconds.recorded - check->computation.recorded, 0.0),
                                          check->seconds.predicted - check->computation.predicted};
    evidence.computation_error = std::hypot(least_computation_error, miss_of(check->computation, 1e-6) / doublings);
    evidence.communication_error = std::hypot(
        least_communication_error,
        std::max({miss_of(check->messages, calls), miss_of(check->bytes, 1e3), miss_of(check->collectives, calls),
                  miss_of(communication, check->seconds.recorded / 20)}) /
            doublings);
  }
  evidence.computation_error = std::hypot(evidence.computation_error, irregular_error / 2 * described.irregular_share);
  const double questions = static_cast<double>(rule.doubts.size()) + (rule.holds ? 0 : 1);
  evidence.communication_error = std::hypot(evidence.communication_error, irregular_error * described.irregular_share,
                                            open_question_error * questions);
  std::vector<std::string>& doubts = evidence.doubts;
  if (described.inputs.size() < 3)
    doubts.emplace_back("it takes three recordings to tell how an amount changes with the ranks");
  if (const auto& check = described.check; check && miss_of(check->seconds, 1e-6) > notable_miss) {
    doubts.push_back(fmt::format("from the smaller recordings, the time of the largest is missed by a factor of {:.1f}",
                                 std::exp(miss_of(check->seconds, 1e-6))));
  }
  if (!rule.holds)
    doubts.emplace_back("the program does not choose its grids by least surface, so it may take others than predicted");
  if (described.irregular_share > 0.05) {
    doubts.push_back(fmt::format("{:.0f} % of the traffic follows no pattern, and only its statistics are described",
                                 100 * described.irregular_share));
  }
  if (!described.app.waiting.is_zero())
    doubts.emplace_back("the ranks take turns to communicate, and only what that costs them is described");
  if (std::ranges::any_of(described.inputs, &Described::Input::shared_cores))
    doubts.emplace_back(
        "recorded ranks shared cores, so the times show neither input and output nor shared memory bandwidth");
  for (const std::string& gap : largest.gaps()) doubts.push_back("no change for " + gap);
  add_cautions(censuses, weak, doubts);
  return evidence;
}

}  // namespace halocline::trace
