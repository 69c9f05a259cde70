#pragma once

// Many samples drawn from one truth, each with its fit. They show whether a fit's values and errors can be trusted.

#include <string>
#include <vector>

#include <halocline/solvers/likelihood/fit.hpp>
#include <halocline/solvers/likelihood/truth.hpp>

namespace halocline::likelihood {

/// NaN is what a fit did not give.
struct ToyEstimate {
  double value = NAN;
  double error = NAN;
  double down = NAN;  ///< Of MINOS.
  double up = NAN;
  double at_limit = 0;  ///< Or 1.
};

struct Toy {
  std::string failure;                 ///< Empty if its fit is valid.
  std::vector<ToyEstimate> estimates;  ///< Of the free parameters; empty if it could not be fitted.
};

/// Collective; every rank gets all toys, with the same bits in any layout. A TaskFarm deals them to the ranks in
/// batches, and each thread fits whole toys. A toy's number of events and its constraints' means are drawn too, and its
/// fit starts at the truth.
std::vector<Toy> fit_toys(const AnySpace& space, const Communicator& world, const Truth& truth, Index count,
                          std::uint64_t seed, FitOptions options = {});

/// A figure from a finite number of toys.
struct Measured {
  double value = NAN;
  double error = NAN;
};

/// Of one parameter, over the valid fits. It takes two of them.
struct ToySummary {
  Measured bias;
  double spread = NAN;  ///< The standard deviation of the values.
  double mean_error = NAN;
  Measured pull_mean;
  Measured pull_width;
  Measured coverage;  ///< The share of intervals that hold the truth: MINOS's, or else one error to each side.
  Index at_limit = 0;
};

ToySummary summarise(const std::vector<Toy>& toys, std::size_t parameter, double truth);

}  // namespace halocline::likelihood
