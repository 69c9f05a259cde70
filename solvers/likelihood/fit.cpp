#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/refusal.hpp>
#include <halocline/solvers/likelihood/fit.hpp>

#include "detail/minuit.hpp"
#include "detail/newton.hpp"
#include "detail/start.hpp"
#include "detail/weights.hpp"

namespace halocline::likelihood {
namespace {

constexpr double max_edm = 1e-4;
constexpr int max_rounds = 12;

/// MIGRAD and HESSE in turns, until the true Hessian confirms the minimum. Early turns are short, because a fresh
/// Hessian costs less than the many steps in which MIGRAD would learn it.
void minimise(Minuit& minuit, bool numeric, const Team& team) {
  double last_nll = HUGE_VAL;
  for (int round = 0; round < max_rounds; ++round) {
    team.timed("migrad", [&] { minuit.migrad(numeric ? 0 : std::max(3, 1 << round)); });
    team.timed("hesse", [&] { minuit.hesse(); });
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

/// H^-1 D H^-1, where D is the variance of the gradient: the sum of w^2 s s^T, and the constraints' own. `plain` is
/// H^-1 times the typical weight.
Symmetric weighted_covariance(Objective& objective, const Values& values, const Symmetric& plain) {
  const auto size = static_cast<int>(values.size());
  Symmetric variance = objective.evaluate(values, {.order = 1, .scores = true}).scores;
  for (int i = 0; i < size; ++i) {
    if (const auto& constraint = objective.parameters()[i].constraint)
      variance[pair_index(i, i)] += 1 / (constraint->sigma * constraint->sigma);
  }
  for (double& element : variance) element /= std::pow(objective.data().census().typical_weight(), 2);
  return sandwich(plain, variance, size);
}

double nearest_limit(const Parameter& parameter, double value) {
  const auto [low, high] = parameter.limits;
  return value - low < high - value ? low : high;
}

/// Where NLL only levels off, the gradient vanishes too.
bool ran_away(const Parameter& parameter, double value, double error) {
  return std::min(std::abs(value), error) > 1000 * std::max(std::abs(parameter.start), 1.0) &&
         error > 10 * std::abs(value);
}

/// The parameters that do not rest on a limit, and so are held by the curvature of NLL alone.
std::vector<int> loose_parameters(const Minuit& minuit, const std::vector<Parameter>& parameters) {
  const Values values = minuit.values();
  const Values errors = minuit.has_covariance() ? minuit.errors() : Values{};
  std::vector<int> loose;
  for (int i = 0; i < std::ssize(values); ++i) {
    const double limit = nearest_limit(parameters[i], values[i]);
    const double near = errors.empty() ? std::abs(parameters[i].start - limit) / 1000 : errors[i] / 100;
    if (!std::isfinite(limit) || std::abs(values[i] - limit) > near) loose.push_back(i);
  }
  return loose;
}

/// Why the Hessian of these parameters is not positive definite, if it shows plainly.
std::vector<std::string> name_flat_parameters(const Symmetric& hessian, const std::vector<std::string>& names) {
  const auto curvature = [&](int i) { return hessian[pair_index(i, i)]; };
  std::vector<std::string> causes;
  for (int i = 0; i < std::ssize(names); ++i) {
    if (!(curvature(i) > 0)) causes.push_back(fmt::format("'{}' is not determined", names[i]));
    for (int j = 0; j < i && curvature(i) > 0; ++j) {
      if (curvature(j) > 0 && std::pow(hessian[pair_index(i, j)], 2) > 0.9999 * curvature(i) * curvature(j))
        causes.push_back(fmt::format("'{}' and '{}' cannot be told apart", names[j], names[i]));
    }
  }
  causes.resize(std::min<std::size_t>(causes.size(), 5));
  return causes;
}

/// Why the fit is not valid, or nothing. Minuit2's mapping of limits adds curvature of its own, so its verdict on the
/// Hessian is not enough.
std::string judge(const Minuit& minuit, const std::vector<Parameter>& parameters, const std::vector<int>& loose) {
  const Symmetric whole = minuit.hessian();
  Symmetric hessian;
  std::vector<std::string> names;
  for (const int i : loose) {
    names.push_back(parameters[i].name);
    for (const int j : std::span(loose).first(names.size())) hessian.push_back(whole[pair_index(i, j)]);
  }
  if (!minuit.has_covariance() || !positive_definite(hessian, static_cast<int>(loose.size()))) {
    const std::vector<std::string> causes = name_flat_parameters(hessian, names);
    return fmt::format("the Hessian is not positive definite{}{}", causes.empty() ? "" : ": ", fmt::join(causes, ", "));
  }
  const Values values = minuit.values();
  const Values errors = minuit.errors();
  for (const int i : loose) {
    if (ran_away(parameters[i], values[i], errors[i]))
      return fmt::format("'{}' ran away to {:.3g}; start elsewhere, or give it limits", parameters[i].name, values[i]);
  }
  if (minuit.edm() < 10 * max_edm) return "";
  return fmt::format("MIGRAD did not converge: the minimum is an estimated {:.2g} lower", minuit.edm());
}

/// Equal weights only scale NLL, which Minuit has undone, unless something else stands beside them.
bool weights_matter(const Objective& objective) {
  const std::vector<Sample>& samples = objective.data().samples;
  const auto constrained = [](const Parameter& parameter) { return parameter.constraint.has_value(); };
  return objective.data().weighted() && (samples.size() > 1 || !samples[0].census.equal_weights ||
                                         std::ranges::any_of(objective.parameters(), constrained));
}

void add_errors(Minuit& minuit, Objective& objective, const FitOptions& options, const std::vector<int>& loose,
                Fit& fit) {
  const Team& team = objective.team();
  const Symmetric plain = minuit.covariance();
  const Values errors = minuit.errors();
  fit.covariance = plain;
  if (weights_matter(objective))
    team.timed("hesse", [&] { fit.covariance = weighted_covariance(objective, minuit.values(), plain); });
  for (int i = 0; i < std::ssize(errors); ++i) {
    const std::string& name = objective.parameters()[i].name;
    const double widening = fit.covariance[pair_index(i, i)] / plain[pair_index(i, i)];
    const double error = std::ranges::binary_search(loose, i) ? std::sqrt(plain[pair_index(i, i)]) : errors[i];
    fit.estimates[i].error = error * std::sqrt(widening);
    if (!std::isfinite(*fit.estimates[i].error)) fit.failure = fmt::format("the error of '{}' is not a number", name);
    if (!fit.failure.empty() || std::ranges::count(options.minos, name) == 0) continue;

    const Interval& interval =
        fit.estimates[i].minos.emplace(team.timed("minos", [&] { return minuit.minos(i, widening / 2); }));
    if (interval.found_lower_minimum) {
      fit.failure = fmt::format("MINOS found a lower minimum along '{}'; start elsewhere", name);
    } else if (!interval.down || !interval.up) {
      fit.warnings.push_back(fmt::format("MINOS did not find both ends for '{}'", name));
    } else if (interval.reaches_limit) {
      fit.warnings.push_back(fmt::format("the MINOS interval of '{}' is cut off by a limit", name));
    }
  }
}

void flag_limits(const std::vector<Parameter>& parameters, const std::vector<int>& loose, Fit& fit) {
  for (int i = 0; i < std::ssize(parameters); ++i) {
    const Parameter& parameter = parameters[i];
    Estimate& estimate = fit.estimates[i];
    const double limit = nearest_limit(parameter, estimate.value);
    const bool on_it = !std::ranges::binary_search(loose, i);
    estimate.at_limit = on_it || std::abs(estimate.value - limit) < estimate.error.value_or(0) / 2;
    if (!estimate.at_limit) continue;
    fit.warnings.push_back(fmt::format("'{}' is {} its limit {}, where its error means little", parameter.name,
                                       on_it ? "at" : "within half an error of", limit));
  }
}

void flag_edges(const Objective& objective, Fit& fit) {
  std::set<int> edges;
  for (const SampleModel& model : objective.models()) {
    for (const Species& species : model.indexed.species) {
      for (const Term& term : species.densities | std::views::join) {
        for (std::size_t i = 0; i < term.shape->arguments.size(); ++i) {
          if (term.shape->arguments[i].edge)
            std::ranges::copy(model.expression(term.arguments[i]).parameters(), std::inserter(edges, edges.end()));
        }
      }
    }
  }
  for (const int i : edges) {
    fit.warnings.push_back(
        fmt::format("'{}' moves the end of a density, so NLL has many local minima; fix it, or try other starts",
                    objective.parameters()[i].name));
  }
}

void flag_negative_densities(const Objective& objective, Fit& fit) {
  for (const SampleModel& model : objective.models()) {
    for (const Flaw& flaw : find_negative(model.indexed, values_of(model.quantities, fit.values()))) {
      const std::string remark = model.describe(flaw, "at the fitted values");
      if (fit.failure.empty()) {
        fit.warnings.push_back(remark);
      } else {
        fit.failure += "; " + remark;
      }
    }
  }
}

/// A fit that has nothing to remark on, if there is one so near. It takes a third of Minuit's passes.
std::optional<Fit> plain_fit(Objective& objective) {
  const std::optional<NewtonMinimum> minimum = newton_minimum(objective, max_edm);
  if (!minimum) return std::nullopt;
  Fit fit{.nll = minimum->nll, .edm = minimum->edm, .covariance = minimum->covariance};
  for (int i = 0; const Parameter& parameter : objective.parameters()) {
    const double value = minimum->values[i];
    const double error = std::sqrt(minimum->covariance[pair_index(i, i)]);
    if (std::abs(value - nearest_limit(parameter, value)) < error || ran_away(parameter, value, error))
      return std::nullopt;
    fit.estimates.push_back({parameter.name, value, error});
    ++i;
  }
  flag_negative_densities(objective, fit);
  flag_edges(objective, fit);
  return fit;
}

Fit find_minimum(Objective& objective, const FitOptions& options) {
  if (objective.parameters().empty()) return {.nll = objective.evaluate({}, {}).nll.value};
  if (options.starts_near) {
    const bool plain = options.minos.empty() && !options.numeric_gradient && !objective.data().weighted();
    if (std::optional<Fit> fit = plain ? plain_fit(objective) : std::nullopt) return *std::move(fit);
    objective.check_start();
  }
  Minuit minuit(objective, balanced_start(objective), options.numeric_gradient);
  minimise(minuit, options.numeric_gradient, objective.team());

  const std::vector<int> loose = loose_parameters(minuit, objective.parameters());
  Fit fit{.failure = judge(minuit, objective.parameters(), loose), .nll = minuit.nll()};
  for (const Sample& sample : objective.data().samples) {
    if (std::string uneven = judge_weights(sample.census, objective.parameters().size()); !uneven.empty())
      fit.failure = std::move(uneven);  // the likely cause of any other failure
  }
  if (minuit.has_covariance()) fit.edm = minuit.edm();
  for (std::size_t i = 0; const double value : minuit.values())
    fit.estimates.push_back({objective.parameters()[i++].name, value});
  flag_negative_densities(objective, fit);
  if (fit.failure.empty()) add_errors(minuit, objective, options, loose, fit);
  if (!fit.failure.empty()) {
    fit.covariance.clear();
    for (Estimate& estimate : fit.estimates) estimate = {estimate.name, estimate.value};
  }
  flag_limits(objective.parameters(), loose, fit);
  flag_edges(objective, fit);
  return fit;
}

}  // namespace

Values Fit::values() const {
  Values all;
  for (const Estimate& estimate : estimates) all.push_back(estimate.value);
  return all;
}

Fit fit_model(Objective& objective, const FitOptions& options) {
  Fit fit = find_minimum(objective, options);
  if (options.bins > 0) {
    fit.projections = objective.team().timed(
        "project", [&] { return project(objective, fit.values(), static_cast<int>(options.bins)); });
  }
  return fit;
}

const Estimate& Fit::operator[](std::string_view name) const {
  const auto found = std::ranges::find(estimates, name, &Estimate::name);
  refuse_if(found == estimates.end(), "'{}' is not a free parameter of the fit", name);
  return *found;
}

Fit fit(const AnySpace& space, const Communicator& world, const NamedModel& model, const std::vector<Observed>& samples,
        const FitOptions& options) {
  for (const std::string& name : options.minos)
    refuse_if(std::ranges::count(model.free_parameters(), name, &Parameter::name) == 0,
              "MINOS takes free parameters, and '{}' is none", name);
  const Dataset data = collect(space, world, model, samples);
  Objective objective({space, world}, data);
  objective.check_start();
  Fit result = fit_model(objective, options);
  for (const Sample& sample : data.samples | std::views::reverse)
    result.warnings.insert(result.warnings.begin(), sample.warnings.begin(), sample.warnings.end());
  return result;
}

}  // namespace halocline::likelihood
