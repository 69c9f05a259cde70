#pragma once

#include <halocline/solvers/likelihood/objective.hpp>

namespace halocline::likelihood {

/// An observable's histogram, beside the model's integral over each bin.
struct Projection {
  Values edges{};
  Values data{};
  Values data_errors{};
  Values model{};
  std::vector<Values> species{};  ///< Their parts of `model`.
  Values pulls{};
  double chi2 = 0;
};

/// Collective.
Projection project(const Objective& objective, const Values& values, int observable, int bins);

}  // namespace halocline::likelihood
