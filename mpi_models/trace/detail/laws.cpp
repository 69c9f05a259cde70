#include "laws.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace halocline::trace {
namespace {

using Sum = Laws::Sum;
using Tier = std::vector<Sum>;
using Column = std::vector<double>;

struct FittedLaw {
  const Sum* terms = nullptr;
  Column factors{};
  double misfit = HUGE_VAL;
};

/// By least relative squares, of one or two terms.
FittedLaw fit_terms(std::span<const Observation> observations, const Sum& terms) {
  const double floor = 0.05 * observations.back().value;  // so that a 0 weighs like a small value
  Column wanted;
  std::vector<Column> columns(terms.size());
  for (const auto& [cut, value] : observations) wanted.push_back(value / std::max(value, floor));
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const app::Formula term(terms[i]);
    for (const auto& [cut, value] : observations) columns[i].push_back(term(cut) / std::max(value, floor));
  }
  const auto dot = [](const Column& a, const Column& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  const Column& a = columns.front();
  const Column& b = columns.back();
  FittedLaw law{&terms, {dot(a, wanted) / dot(a, a)}, 0};
  if (terms.size() == 2) {
    const double determinant = dot(a, a) * dot(b, b) - dot(a, b) * dot(a, b);
    if (determinant < 1e-9 * dot(a, a) * dot(b, b)) return {};
    law.factors = {(dot(a, wanted) * dot(b, b) - dot(b, wanted) * dot(a, b)) / determinant,
                   (dot(b, wanted) * dot(a, a) - dot(a, wanted) * dot(a, b)) / determinant};
  }
  double fitted = 0;
  for (std::size_t row = 0; row < wanted.size(); ++row) {
    fitted = law.factors[0] * a[row] + (terms.size() == 2 ? law.factors[1] * b[row] : 0);
    law.misfit = std::max(law.misfit, std::abs(fitted - wanted[row]));
  }
  if (!(std::ranges::min(law.factors) > 0 && fitted > 0)) return {};
  for (double& factor : law.factors) factor /= fitted;
  return law;
}

std::string text_of(const FittedLaw& law) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; const std::string& term : *law.terms) {
    const std::string factor = fmt::format("{:.5g}", law.factors[i++]);
    parts.push_back(term == "1" || term.starts_with("1 /") ? factor + term.substr(1) : factor + " * " + term);
  }
  return fmt::format("{}", fmt::join(parts, " + "));
}

Tier each_alone(const std::vector<std::string>& terms) {
  Tier tier;
  for (const std::string& term : terms) tier.push_back({term});
  return tier;
}

Tier powers(double least, double most) {
  constexpr double step = 0.05;
  Tier tier;
  for (auto i = std::lround(least / step); i <= std::lround(most / step); ++i)
    tier.push_back({fmt::format("ranks^{:.3g}", static_cast<double>(i) * step)});
  return tier;
}

std::string blocks_name(int axis) { return 'p' + name_of_axes(1U << axis); }

/// The steps from one corner of the grid to the opposite one.
std::string crossing(int dimensions) {
  std::string sum;
  for (int axis = 0; axis < dimensions; ++axis) sum += (axis > 0 ? " + " : "") + blocks_name(axis);
  return fmt::format("({} - {})", sum, dimensions);
}

/// The share of a cross-section that a block has along these axes, with a margin on both sides along some of them.
std::string section(Axes axes, Axes widened = 0, double margin = 0) {
  std::string product;
  std::string divisors;
  for (int axis = 0; axis < max_dimensions; ++axis) {
    if (has_axis(widened, axis)) {
      product += fmt::format("{}(1 / {} + {:.3g})", product.empty() ? "" : " * ", blocks_name(axis), margin);
    } else if (has_axis(axes, axis)) {
      divisors += " / " + blocks_name(axis);
    }
  }
  return (product.empty() ? "1" : product) + divisors;
}

}  // namespace

app::Formula fit_law(std::span<const Observation> observations, const Laws& laws) {
  constexpr double much_better = 0.4;
  constexpr double exact = 1e-5;
  FittedLaw best;
  for (const Tier& tier : laws.tiers) {
    if (best.misfit <= laws.tolerance || observations.back().value == 0) break;
    FittedLaw own;
    for (const Sum& terms : tier) {
      if (FittedLaw law = fit_terms(observations, terms); law.misfit < own.misfit - 1e-3) own = std::move(law);
    }
    if (own.misfit < std::max(much_better * best.misfit, laws.tolerance)) best = std::move(own);
  }
  if (!laws.bold.empty() && best.misfit > exact && laws.bold.size() < observations.size()) {
    if (FittedLaw law = fit_terms(observations, laws.bold); law.misfit <= exact) best = std::move(law);
  }
  app::Formula formula = best.terms != nullptr ? app::Formula(text_of(best)) : app::Formula(0.0);
  std::vector<std::string> values;
  for (const auto& [cut, value] : observations)
    values.push_back(fmt::format("{:.4g} on {}", value, blocks_along(axes_end - 1, cut.blocks)));
  formula.origin = fmt::format("{}", fmt::join(values, ", "));
  if (best.terms != nullptr && best.misfit > laws.tolerance)
    formula.origin += fmt::format("; misses by {:.0f} %", 100 * best.misfit);
  return formula;
}

Laws LawBook::counts() const {
  Tier simple = each_alone({"log2(ranks)", "ranks", "1 / ranks"});
  for (int axis = 0; dimensions > 1 && axis < dimensions; ++axis) {
    simple.push_back({blocks_name(axis)});
    simple.push_back({"1 / " + blocks_name(axis)});
  }
  return {0.04, {{{"1"}}, simple, {{"1", "log2(ranks)"}, {"1", "1 / ranks"}}, powers(-1, 1)}, {"1", "ranks"}};
}

Laws LawBook::faces(Axes axes, bool is_short) const {
  const Axes across = ((1U << dimensions) - 1) & ~axes;
  const Tier fixed{{"1"}};
  if (weak) {
    const std::string grown =
        fmt::format("ranks^({} / {}){}", std::popcount(across), dimensions, section(across).substr(1));
    return {0.02, {fixed, {{grown}}, powers(-1, 1)}};
  }
  // Shifts pass on the ghosts that came along the axes before.
  Tier with_ghosts;
  for (Axes widened = across; widened != 0; widened = (widened - 1) & across) {
    for (int step = 0; step < 120; ++step)
      with_ghosts.push_back({section(across, widened, 0.004 * std::pow(1.05, step))});
  }
  const Tier plain{{section(across)}};
  return {
      0.01,
      {is_short ? fixed : plain, is_short ? plain : fixed, with_ghosts, {{section(across), "1"}}, powers(-1.5, 0.5)}};
}

Laws LawBook::parts(bool in_groups) const {
  Tier simple = each_alone({"1 / ranks", "1 / ranks^2", "ranks", "ranks^2"});
  if (in_groups)
    std::ranges::copy(each_alone({"1 / ranks / members", "1 / members", "members", "members / ranks"}),
                      std::back_inserter(simple));
  return {0.03, {{{"1"}}, simple, {{"1", "1 / ranks"}, {"1", "ranks"}}, powers(-2, 1)}};
}

Laws LawBook::work(double growth_of_steps) const {
  const Tier any_power = powers(-1.1 - growth_of_steps, 0.5);
  if (weak) return {0.04, {{{"1"}}, {{"1", "log2(ranks)"}}, any_power}};
  // Work on ghosts makes a few per cent between small counts, and much more at large ones.
  const Tier with_surface{{"1 / ranks", fmt::format("1 / ranks^({} / {})", dimensions - 1, dimensions)}};
  return {0.015, {{{"1 / ranks"}}, dimensions > 1 ? with_surface : Tier(), {{"1 / ranks", "1"}}, any_power}};
}

Laws LawBook::set_up() const {
  return {0.1,
          {{{"1"}},
           {{weak ? "ranks" : "1 / ranks"}},
           {{"1", "1 / ranks"}, {"1", "log2(ranks)"}, {"1", "ranks"}},
           powers(-1, 1)}};
}

/// The slowest of ranks that vary at random gains on their mean with the logarithm, and one that is slower by a factor
/// levels off. A delay, such as a serial part, does not shrink with the work. A wavefront takes as long to fill as the
/// grid is wide.
Laws LawBook::imbalance(const app::Formula& work) const {
  const Tier gentle = each_alone({"log2(ranks)", "(1 - 1 / ranks)", "1"});
  const std::string delay = weak || work.is_zero() ? "(ranks - 1)" : fmt::format("(1 - 1 / ranks) / ({})", work.text());
  const Tier steep = each_alone({delay, weak || dimensions > 1 ? crossing(dimensions) : delay});
  return {weak ? 0.15 : 0.1, {gentle, steep, {{"1", delay}}}};
}

Laws LawBook::waiting() const { return {0.25, {each_alone({"1", "log2(ranks)", crossing(dimensions), "ranks"})}}; }

}  // namespace halocline::trace
