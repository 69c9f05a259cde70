#pragma once

#include <optional>
#include <string>
#include <vector>

#include "minuit.hpp"

namespace halocline::drivers::mlfit {

struct Estimate {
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

  [[nodiscard]] Values values() const;
};

/// MIGRAD, HESSE, and MINOS where asked for. No event may be bad at the start values. Collective.
Fit fit_model(Objective& objective, const Problem& problem, Timers& timers);

}  // namespace halocline::drivers::mlfit
