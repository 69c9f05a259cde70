#include "minuit.hpp"

#include <algorithm>
#include <cmath>

#include <Minuit2/FCNGradientBase.h>
#include <Minuit2/FunctionMinimum.h>
#include <Minuit2/MinosError.h>
#include <Minuit2/MnEigen.h>
#include <Minuit2/MnHesse.h>
#include <Minuit2/MnMatrix.h>
#include <Minuit2/MnMigrad.h>
#include <Minuit2/MnMinos.h>
#include <Minuit2/MnPrint.h>
#include <Minuit2/MnUserParameterState.h>

namespace halocline::likelihood {
namespace {

namespace mn = ROOT::Minuit2;

/// MIGRAD stops at an estimated distance of 0.001 times this.
constexpr double tolerance = 0.05;

/// For the unsigned indices of Minuit2.
int pair_place(unsigned i, unsigned j) { return pair_index(static_cast<int>(i), static_cast<int>(j)); }

bool all_finite(const std::vector<double>& values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

/// NLL as Minuit2 sees it. It is taken from a nearby point's, so that a large sample leaves the changes their digits.
class Function {
 public:
  explicit Function(Objective& objective)
      : objective_(objective), scale_(1 / objective.data().census().typical_weight()) {}

  [[nodiscard]] double scale() const { return scale_; }
  double up = 0.5;

  /// Passes over the events only if the last pass does not serve.
  const Evaluation& at(const Values& values, const Request& request) {
    if (values != point_ || request.order > order_ || request.scores) {
      last_ = objective_.evaluate(values, request);
      point_ = values;
      order_ = request.order;
    }
    return last_;
  }

  void measure_from(const Evaluation& origin) {
    origin_ = origin.nll.value;
    highest_ = 0;
  }
  [[nodiscard]] double nll_of(double seen) const { return origin_ + seen / scale_; }

  /// Where a density is not positive there is a wall, which rises with the number of such events.
  double value(const Values& values) {
    const Evaluation& evaluation = at(values, {});
    if (evaluation.bad_events > 0) return highest_ + 10 * static_cast<double>(evaluation.bad_events);
    const double seen = scale_ * (evaluation.nll.value - origin_ + evaluation.nll_remainder);
    highest_ = std::max(highest_, seen);
    return seen;
  }

  Values gradient(const Values& values) {
    Values gradient = at(values, {.order = 1}).nll.gradient;
    for (double& derivative : gradient) derivative *= scale_;
    return gradient;
  }

 private:
  Objective& objective_;
  double scale_;
  double origin_ = 0;
  double highest_ = 0;
  Values point_;
  int order_ = -1;
  Evaluation last_;
};

template <class Base>
class WithValues : public Base {
 public:
  explicit WithValues(Function& function) : function_(function) {}

  double operator()(const Values& values) const override { return function_.value(values); }
  [[nodiscard]] double Up() const override { return function_.up; }

 protected:
  Function& function_;
};

/// Second derivatives are asked for only where they are already known, and so are handed in.
class WithDerivatives final : public WithValues<mn::FCNGradientBase> {
 public:
  using WithValues::WithValues;

  Values diagonal;
  std::vector<double> hessian;  ///< The whole square; empty but during HESSE.

  [[nodiscard]] Values Gradient(const Values& values) const override { return function_.gradient(values); }
  [[nodiscard]] bool HasG2() const override { return true; }
  [[nodiscard]] Values G2(const Values&) const override { return diagonal; }
  [[nodiscard]] bool HasHessian() const override { return !hessian.empty(); }
  [[nodiscard]] std::vector<double> Hessian(const Values&) const override { return hessian; }
};

/// The first two derivatives of a parameter by the unbounded variable that stands for it inside Minuit2.
struct Mapping {
  double slope = 1;
  double bend = 0;

  Mapping(const mn::MnUserTransformation& transformation, unsigned i, double internal) {
    constexpr double step = 1e-5;
    const auto slope_at = [&](double at) { return transformation.DInt2Ext(i, at); };
    slope = slope_at(internal);
    bend = (slope_at(internal + step) - slope_at(internal - step)) / (2 * step);
  }
};

/// Minuit2's mapping of a far limit would round the parameter's digits away, so that is left to the Objective's wall.
Range mapped_limits(const Parameter& parameter) {
  const double far = 1e6 * std::max(std::abs(parameter.start), 1.0);
  const auto [low, high] = parameter.limits;
  return {low < -far ? -HUGE_VAL : low, high > far ? HUGE_VAL : high};
}

/// The size of a first step.
double rough_error(const Parameter& parameter) {
  const auto [low, high] = mapped_limits(parameter);
  const double width = high - low;
  const double size = parameter.start != 0 ? std::abs(parameter.start) / 10 : 0.1;
  return std::isfinite(width) ? std::min(width / 100, parameter.start != 0 ? size : HUGE_VAL) : size;
}

mn::MnUserParameters minuit_parameters(const std::vector<Parameter>& parameters, const Values& values,
                                       const Values& errors) {
  mn::MnUserParameters all;
  for (unsigned i = 0; i < parameters.size(); ++i) {
    const auto [low, high] = mapped_limits(parameters[i]);
    all.Add(parameters[i].name, values[i], errors[i]);
    if (std::isfinite(low) && std::isfinite(high)) {
      all.SetLimits(i, low, high);
    } else if (std::isfinite(low)) {
      all.SetLowerLimit(i, low);
    } else if (std::isfinite(high)) {
      all.SetUpperLimit(i, high);
    }
  }
  return all;
}

/// Versions of Minuit2 differ in how they scale a given covariance into their own variables, so it is tried first.
mn::MnUserParameterState seeded(const mn::MnUserParameters& parameters,
                                const mn::MnAlgebraicSymMatrix& inverse_hessian) {
  const unsigned size = inverse_hessian.Nrow();
  mn::MnUserCovariance covariance(size);
  for (unsigned i = 0; i < size; ++i) covariance(i, i) = 1;
  const mn::MnUserCovariance trial = mn::MnUserParameterState(parameters, covariance).IntCovariance();
  for (unsigned i = 0; i < size; ++i) {
    for (unsigned j = 0; j <= i; ++j) covariance(i, j) = inverse_hessian(i, j) / std::sqrt(trial(i, i) * trial(j, j));
  }
  return {parameters, covariance};
}

}  // namespace

bool positive_definite(const Symmetric& matrix, int size) {
  if (size == 0) return true;
  Symmetric unit = matrix;
  for (int i = 0; i < size; ++i) {
    if (!(matrix[pair_index(i, i)] > 0)) return false;
    for (int j = 0; j <= i; ++j)
      unit[pair_index(i, j)] /= std::sqrt(matrix[pair_index(i, i)]) * std::sqrt(matrix[pair_index(j, j)]);
  }
  return all_finite(unit) && std::ranges::min(mn::MnEigen()(mn::MnUserCovariance(unit, size))) > 1e-10;
}

Symmetric inverse_of(const Symmetric& matrix, int size) {
  mn::MnAlgebraicSymMatrix inverse(size);
  std::ranges::copy(matrix, inverse.Data());
  mn::Invert(inverse);
  return {inverse.Data(), inverse.Data() + matrix.size()};
}

struct Minuit::State {
  const std::vector<Parameter>& parameters;
  bool numeric;
  Function function;
  Values point;
  WithValues<mn::FCNBase> with_values{function};
  WithDerivatives with_derivatives{function};
  std::optional<mn::FunctionMinimum> minimum{};
  bool has_covariance = false;

  [[nodiscard]] unsigned size() const { return parameters.size(); }
  [[nodiscard]] const mn::FCNBase& fcn() const {
    return numeric ? static_cast<const mn::FCNBase&>(with_values) : with_derivatives;
  }

  /// At a limit the slope of the mapping is zero, and MIGRAD would never leave it.
  void step_off_limits() {
    Values inside = point;
    for (unsigned i = 0; i < size(); ++i) {
      const double margin = rough_error(parameters[i]) / 100;
      inside[i] = std::clamp(point[i], parameters[i].limits.low + margin, parameters[i].limits.high - margin);
    }
    if (inside != point && function.at(inside, {}).bad_events == 0) point = inside;
  }

  /// The scores' products estimate the Hessian, and unlike it are positive far from the minimum too.
  mn::MnAlgebraicSymMatrix first_inverse_hessian(const mn::MnUserParameters& start) {
    const double scale = function.scale();
    const Evaluation& here = function.at(point, {.order = 1, .scores = true});
    const mn::MnUserParameterState state(start);
    std::vector<Mapping> mappings;
    mn::MnAlgebraicSymMatrix matrix(size());
    for (unsigned i = 0; i < size(); ++i) {
      const auto [slope, bend] = mappings.emplace_back(state.Trafo(), i, state.IntParameters()[i]);
      for (unsigned j = 0; j <= i; ++j)
        matrix(i, j) = slope * scale * mappings[j].slope * scale * here.scores[pair_place(i, j)];
      if (const auto& constraint = parameters[i].constraint)
        matrix(i, i) += scale * std::pow(slope / constraint->sigma, 2);
      // The last term keeps a parameter that the events do not yet determine within reach.
      matrix(i, i) += 1e-6 * matrix(i, i) + std::abs(scale * here.nll.gradient[i] * bend) +
                      std::pow(slope / rough_error(parameters[i]) / 100, 2);
    }
    mn::MnAlgebraicSymMatrix inverse = matrix;
    if (mn::Invert(inverse) == 0) return inverse;
    inverse *= 0;
    for (unsigned i = 0; i < size(); ++i) inverse(i, i) = 1 / matrix(i, i);
    return inverse;
  }

  mn::FunctionMinimum migrad(unsigned calls) {
    Values errors;
    for (const Parameter& parameter : parameters) errors.push_back(rough_error(parameter));
    if (has_covariance) {
      errors = minimum->UserState().Errors();
    } else {
      step_off_limits();
    }
    const mn::MnUserParameters start = minuit_parameters(parameters, point, errors);
    if (numeric) {
      function.measure_from(function.at(point, {}));
      return mn::MnMigrad(with_values, mn::MnUserParameterState(start), mn::MnStrategy(1))(calls, tolerance);
    }
    const auto inverse = has_covariance ? minimum->Error().InvHessian() : first_inverse_hessian(start);
    function.measure_from(function.at(point, {}));
    with_derivatives.diagonal.clear();
    for (const double error : errors) with_derivatives.diagonal.push_back(1 / (error * error));
    return mn::MnMigrad(with_derivatives, seeded(start, inverse), mn::MnStrategy(0))(calls, tolerance);
  }

  /// Minuit2 leaves the mapping's bend out of a given Hessian, though at a limit it is all that there is.
  bool hand_in_hessian() {
    const Evaluation& here = function.at(point, {.order = 2});
    const unsigned n = size();
    std::vector<double> square(n * n);
    for (unsigned i = 0; i < n; ++i) {
      for (unsigned j = 0; j <= i; ++j)
        square[i * n + j] = square[j * n + i] = function.scale() * here.nll.hessian[pair_place(i, j)];
      const auto [slope, bend] = Mapping(minimum->UserState().Trafo(), i, minimum->State().Vec()(i));
      square[i * n + i] += function.scale() * here.nll.gradient[i] * bend / (slope * slope);
    }
    if (here.bad_events > 0 || !all_finite(square)) return false;
    with_derivatives.hessian = std::move(square);
    return true;
  }
};

Minuit::Minuit(Objective& objective, const Values& start, bool numeric)
    : state_(new State{objective.parameters(), numeric, Function(objective), start}) {
  mn::MnPrint::SetGlobalLevel(-1);
}

Minuit::~Minuit() = default;

void Minuit::migrad(unsigned calls) {
  state_->minimum = state_->migrad(calls);
  state_->has_covariance = false;
  const Values reached = state_->minimum->UserState().Params();
  if (all_finite(reached)) state_->point = reached;
}

void Minuit::hesse() {
  mn::FunctionMinimum& minimum = *state_->minimum;
  if (!state_->numeric && !state_->hand_in_hessian()) return;
  mn::MnHesse()(state_->fcn(), minimum);
  state_->with_derivatives.hessian.clear();
  state_->has_covariance = minimum.HasAccurateCovar() && !minimum.HasMadePosDefCovar() && !minimum.HesseFailed() &&
                           minimum.UserState().HasCovariance() && all_finite(errors()) && std::isfinite(edm()) &&
                           positive_definite(covariance(), static_cast<int>(state_->size()));
}

Interval Minuit::minos(int parameter, double rise) {
  const auto set_rise = [&](double up) { state_->minimum->SetErrorDef(state_->function.up = up); };
  set_rise(rise);
  const mn::MinosError found = mn::MnMinos(state_->fcn(), *state_->minimum).Minos(parameter);
  set_rise(0.5);
  Interval interval{.reaches_limit = found.AtLowerLimit() || found.AtUpperLimit(),
                    .found_lower_minimum = found.LowerNewMin() || found.UpperNewMin()};
  if (found.LowerValid() || found.AtLowerLimit()) interval.down = found.Lower();
  if (found.UpperValid() || found.AtUpperLimit()) interval.up = found.Upper();
  return interval;
}

Values Minuit::values() const { return state_->point; }
double Minuit::nll() const { return state_->function.nll_of(state_->minimum->Fval()); }
Symmetric Minuit::hessian() const { return state_->function.at(state_->point, {.order = 2}).nll.hessian; }
bool Minuit::has_covariance() const { return state_->has_covariance; }
double Minuit::edm() const { return state_->minimum->Edm(); }
Symmetric Minuit::covariance() const { return state_->minimum->UserState().Covariance().Data(); }
Values Minuit::errors() const { return state_->minimum->UserState().Errors(); }

}  // namespace halocline::likelihood
