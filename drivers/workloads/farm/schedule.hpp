#pragma once

#include "problem.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::farm {

/// The real policy, on the epochs of an earlier run or else on assumed ones.
Schedule make_schedule(const Problem& problem, int ranks);

Calibration make_calibration();

}  // namespace halocline::drivers::farm
