#pragma once

#include <vector>

#include "problem.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::mlfit {

/// How many passes over the events a job makes, of each kind.
struct Passes {
  Index values = 0;
  Index scores = 0;  ///< Gradients with the scores' products.
  Index gradients = 0;
  Index hessians = 0;
};

/// Exact with --evaluations. For a fit, what one that starts well takes.
Passes expected_passes(const Problem& problem);

Schedule make_schedule(const Problem& problem, Index events, const Placement& placement);

/// Times the benchmark model. Another model's cost follows from its count of operations.
std::function<double(int rank)> memory_of_ranks(const Problem& problem, Index events, int ranks);

Calibration make_calibration(Backend backend, const std::vector<double>& working_set_bytes);

}  // namespace halocline::drivers::mlfit
