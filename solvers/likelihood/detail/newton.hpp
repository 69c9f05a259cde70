#pragma once

#include <optional>

#include <halocline/solvers/likelihood/fit.hpp>

namespace halocline::likelihood {

/// A point where the Hessian is positive definite, and the estimated distance to the minimum small.
struct NewtonMinimum {
  Values values;
  double nll = 0;
  double edm = 0;
  Symmetric covariance;
};

/// Takes full steps from the start, with the exact Hessian. There is nothing if any fails to go down.
std::optional<NewtonMinimum> newton_minimum(Objective& objective, double max_edm);

}  // namespace halocline::likelihood
