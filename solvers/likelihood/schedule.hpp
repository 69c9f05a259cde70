#pragma once

#include <vector>

#include <halocline/kernels/spaces.hpp>
#include <halocline/mpi_models/simulator.hpp>
#include <halocline/solvers/calibration.hpp>
#include <halocline/solvers/likelihood/fit.hpp>

namespace halocline::likelihood {

/// A fit and its projections, but for the events.
struct Job {
  NamedModel model;
  FitOptions options{};
  bool weighted = false;
  Index evaluations = 0;  ///< If not 0, these take the place of the fit.
  Index toys = 0;         ///< If not 0, these take the place of the fit too, unless they are drawn from its result.
  bool toys_follow_fit = false;
};

/// Of a sample: one of these is 0.
struct SampleSize {
  Index events = 0;
  Index bins = 0;
};

/// How many passes over the events a job makes, of each kind.
struct Passes {
  Index values = 0;
  Index scores = 0;  ///< Gradients with the scores' products.
  Index gradients = 0;
  Index hessians = 0;
};

/// Exact for evaluations. For a fit, what one that starts well takes.
Passes expected_passes(const Job& job);

Schedule make_schedule(const Job& job, const std::vector<SampleSize>& sizes, const Placement& placement);

std::function<double(int rank)> memory_of_ranks(const Job& job, const std::vector<SampleSize>& sizes, int ranks,
                                                int threads);

/// Times `typical` at its truth values. Another model's cost follows from its count of operations.
Calibration make_calibration(const AnySpace& any_space, const NamedModel& typical,
                             const std::vector<double>& working_set_bytes);

}  // namespace halocline::likelihood
