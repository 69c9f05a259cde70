#include "mlfit/fit.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace halocline::drivers::mlfit {
namespace {

using likelihood::pair_index;

constexpr double max_edm = 1e-4;
constexpr int max_rounds = 12;

/// MIGRAD and HESSE in turns, until the true Hessian confirms the minimum. Early turns are short, because a fresh
/// Hessian costs less than the many steps in which MIGRAD would learn it.
void minimise(Minuit& minuit, bool numeric, Timers& timers) {
  double last_nll = HUGE_VAL;
  for (int round = 0; round < max_rounds; ++round) {
    {
      const auto scope = timers.time("migrad");
      minuit.migrad(numeric ? 0 : std::max(3, 1 << round));
    }
    const auto scope = timers.time("hesse");
    minuit.hesse();
    if (minuit.has_covariance() && minuit.edm() < max_edm) return;
    if (std::exchange(last_nll, minuit.nll()) == minuit.nll()) return;
  }
}

/// outer * middle * outer.
Symmetric sandwich(const Symmetric& outer, const Symmetric& middle, int size) {
  const auto at = [](const Symmetric& matrix, int i, int j) {
    return matrix[pair_index(std::max(i, j), std::min(i, j))];
  };
  Symmetric result(outer.size());
  for (int i = 0; i < size; ++i) {
    for (int k = 0; k < size; ++k) {
      double left = 0;
      for (int l = 0; l < size; ++l) left += at(outer, i, l) * at(middle, l, k);
      for (int j = 0; j <= i; ++j) result[pair_index(i, j)] += left * at(outer, k, j);
    }
  }
  return result;
}

/// H^-1 D H^-1, where D is the variance of the gradient: the sum of w^2 s s^T, and the constraints' own.
/// With r the typical weight, r (H - sum of w s s^T) is added to D. Its mean is zero, and it makes the result exact
/// for equal weights. `plain` is r H^-1.
Symmetric weighted_covariance(Objective& objective, const Values& values, const Symmetric& plain) {
  const auto size = static_cast<int>(values.size());
  const double r = objective.sample().census.typical_weight();
  const auto estimate = [&](double share) {
    const Request::Scores scores{.linear = -share / r, .square = 1 / (r * r)};
    Symmetric middle = objective.evaluate(values, {.order = 1, .scores = scores}).scores;
    for (int i = 0; i < size; ++i) {
      if (const auto& constraint = objective.parameters()[i].constraint)
        middle[pair_index(i, i)] += (1 - share * r) / std::pow(r * constraint->sigma, 2);
    }
    Symmetric covariance = sandwich(plain, middle, size);
    for (std::size_t i = 0; i < plain.size(); ++i) covariance[i] += share * plain[i];
    return covariance;
  };
  const Symmetric covariance = estimate(1);
  return positive_definite(covariance, size) ? covariance : estimate(0);  // which cannot be negative
}

/// The parameters on which NLL does not curve upwards, as part of a sentence.
std::string name_flat_parameters(Objective& objective, const Values& values) {
  const Evaluation here = objective.evaluate(values, {.order = 2});
  const auto& h = here.nll.hessian;
  const auto& parameters = objective.parameters();
  std::vector<std::string> causes;
  for (int i = 0; i < std::ssize(values); ++i) {
    if (!(h[pair_index(i, i)] > 0)) causes.push_back(fmt::format("'{}' is not determined", parameters[i].name));
    for (int j = 0; j < i; ++j) {
      const double both = h[pair_index(i, i)] * h[pair_index(j, j)];
      if (both > 0 && h[pair_index(i, i)] > 0 && std::pow(h[pair_index(i, j)], 2) > 0.9999 * both)
        causes.push_back(fmt::format("'{}' and '{}' cannot be told apart", parameters[j].name, parameters[i].name));
    }
  }
  causes.resize(std::min<std::size_t>(causes.size(), 5));
  return causes.empty() ? "" : fmt::format(": {}", fmt::join(causes, ", "));
}

std::string judge(const Minuit& minuit, Objective& objective, const std::vector<likelihood::Flaw>& negative) {
  const bool converged = minuit.has_covariance() && minuit.edm() < 10 * max_edm;
  if (converged) return "";
  const std::string cause =
      minuit.has_covariance()
          ? fmt::format("MIGRAD did not converge: the minimum is an estimated {:.2g} lower", minuit.edm())
          : "the Hessian is not positive definite" + name_flat_parameters(objective, minuit.values());
  return negative.empty() ? cause : cause + "; " + objective.sample().file.describe(negative[0], "at the last point");
}

void add_errors(Minuit& minuit, Objective& objective, const Problem& problem, Timers& timers, Fit& fit) {
  const Symmetric plain = minuit.covariance();
  const Values errors = minuit.errors();
  fit.covariance = plain;
  if (objective.sample().own.weighted) {
    const auto scope = timers.time("hesse");
    fit.covariance = weighted_covariance(objective, minuit.values(), plain);
  }
  for (int i = 0; i < std::ssize(errors); ++i) {
    const std::string& name = objective.parameters()[i].name;
    const double widening = fit.covariance[pair_index(i, i)] / plain[pair_index(i, i)];
    fit.estimates[i].error = errors[i] * std::sqrt(widening);
    if (!std::isfinite(*fit.estimates[i].error)) fit.failure = fmt::format("the error of '{}' is not a number", name);
    if (!fit.failure.empty() || std::ranges::count(problem.minos, name) == 0) continue;

    const auto scope = timers.time("minos");
    const Interval& interval = fit.estimates[i].minos.emplace(minuit.minos(i, widening / 2));
    if (interval.found_lower_minimum) {
      fit.failure = fmt::format("MINOS found a lower minimum along '{}'; start elsewhere", name);
    } else if (!interval.down || !interval.up) {
      fit.warnings.push_back(fmt::format("MINOS did not find both ends for '{}'", name));
    } else if (interval.reaches_limit) {
      fit.warnings.push_back(fmt::format("the MINOS interval of '{}' is cut off by a limit", name));
    }
  }
}

/// Within half an error of it; or, without an error, within a thousandth of the way from the start.
void flag_limits(const std::vector<Parameter>& parameters, Fit& fit) {
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    Estimate& estimate = fit.estimates[i];
    const auto [low, high] = parameters[i].limits;
    const double limit = estimate.value - low < high - estimate.value ? low : high;
    const double near = estimate.error ? *estimate.error / 2 : std::abs(parameters[i].start - limit) / 1000;
    estimate.at_limit = std::isfinite(limit) && std::abs(estimate.value - limit) <= near;
    if (estimate.at_limit)
      fit.warnings.push_back(
          fmt::format("'{}' is at its limit {}, where its error means little", parameters[i].name, limit));
  }
}

}  // namespace

Values Fit::values() const {
  Values all;
  for (const Estimate& estimate : estimates) all.push_back(estimate.value);
  return all;
}

Fit fit_model(Objective& objective, const Problem& problem, Timers& timers) {
  if (objective.parameters().empty()) return {.nll = objective.evaluate({}, {}).nll.value};
  Minuit minuit(objective, problem.numeric_gradient);
  minimise(minuit, problem.numeric_gradient, timers);

  const auto negative = find_negative(objective.model(), minuit.values());
  Fit fit{.failure = judge(minuit, objective, negative), .nll = minuit.nll()};
  if (minuit.has_covariance()) fit.edm = minuit.edm();
  for (const double value : minuit.values()) fit.estimates.push_back({.value = value});
  if (fit.failure.empty()) {
    for (const likelihood::Flaw& flaw : negative)
      fit.warnings.push_back(objective.sample().file.describe(flaw, "at the minimum"));
    add_errors(minuit, objective, problem, timers, fit);
  }
  if (!fit.failure.empty()) {
    fit.covariance.clear();
    for (Estimate& estimate : fit.estimates) estimate = {.value = estimate.value};
  }
  flag_limits(objective.parameters(), fit);
  return fit;
}

}  // namespace halocline::drivers::mlfit
