#pragma once

#include <optional>
#include <string>
#include <vector>

#include <halocline/solvers/likelihood/objective.hpp>

namespace halocline::likelihood {

struct FitOptions {
  bool numeric_gradient = false;     ///< Minuit2's differences, in place of our derivatives.
  std::vector<std::string> minos{};  ///< The free parameters that get MINOS errors.
  bool starts_near = false;  ///< Within a few errors of the minimum, so that Newton's steps are worth trying first.
  Index bins = 50;           ///< Of each projection; with 0 there are none.
};

/// A symmetric matrix, by pair_index.
using Symmetric = std::vector<double>;

struct Interval {
  std::optional<double> down;  ///< Negative; nothing if MINOS failed.
  std::optional<double> up;
  bool reaches_limit = false;
  bool found_lower_minimum = false;
};

struct Estimate {
  std::string name;
  double value = 0;
  std::optional<double> error;  ///< Only in a valid fit.
  bool at_limit = false;
  std::optional<Interval> minos;
};

struct Fit {
  std::string failure;  ///< Empty if the fit is valid.
  double nll = 0;
  std::optional<double> edm;
  std::vector<Estimate> estimates;  ///< Of the free parameters.
  Symmetric covariance;             ///< Only in a valid fit.
  std::vector<std::string> warnings;
  std::vector<Projection> projections{};

  [[nodiscard]] Values values() const;
  /// Throws InputError unless it is a free parameter.
  [[nodiscard]] const Estimate& operator[](std::string_view name) const;
};

/// MIGRAD, HESSE, and MINOS where asked for. No event may be bad at the start values, unless the fit
/// `starts_near`; that throws InputError. Collective.
Fit fit_model(Objective& objective, const FitOptions& options);

/// Collective. The same for the ranks' own parts of each sample. Every rank gets the same bits, in any layout. Throws
/// InputError if the model cannot describe them at its start values.
Fit fit(const AnySpace& space, const Communicator& world, const NamedModel& model, const std::vector<Observed>& samples,
        const FitOptions& options = {});

/// For one sample of events.
inline Fit fit(const AnySpace& space, const Communicator& world, const NamedModel& model,
               const AnyMatrix<const double>& events, const FitOptions& options = {}) {
  return fit(space, world, model, std::vector<Observed>{events}, options);
}

}  // namespace halocline::likelihood
