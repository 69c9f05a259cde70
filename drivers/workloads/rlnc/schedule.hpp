#pragma once

#include <vector>

#include <halocline/mpi_models/decomposition.hpp>

#include "problem.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::rlnc {

Schedule make_schedule(const Problem& problem, const Decomposition& ring, const Placement& placement);

/// About how much memory a rank takes.
std::function<double(int rank)> memory_of_ranks(const Problem& problem, const Decomposition& ring,
                                                const Placement& placement);

/// Times the default network. Another's cost follows from its count of operations.
Calibration make_calibration(Backend backend, const std::vector<double>& working_set_bytes);

}  // namespace halocline::drivers::rlnc
