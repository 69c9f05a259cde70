#pragma once

#include <vector>

#include "../workload.hpp"
#include "rlnc/problem.hpp"

namespace halocline::drivers::rlnc {

Schedule make_schedule(const Problem& problem, const Placement& placement);

/// About how much memory a rank takes.
double rank_bytes(const Problem& problem, Index own_learners, int threads);

/// Times the default network. Another's cost follows from its count of operations.
Calibration make_calibration(Backend backend, const std::vector<double>& working_set_bytes);

}  // namespace halocline::drivers::rlnc
