#pragma once

#include <vector>

#include <halocline/kernels/spaces.hpp>
#include <halocline/mpi_models/decomposition.hpp>
#include <halocline/mpi_models/simulator.hpp>
#include <halocline/solvers/calibration.hpp>
#include <halocline/solvers/ensemble/problem.hpp>

namespace halocline::ensemble {

Schedule make_schedule(const Problem& problem, const Decomposition& ring, const Placement& placement);

/// About how much memory a rank takes.
std::function<double(int rank)> memory_of_ranks(const Problem& problem, const Decomposition& ring,
                                                const Placement& placement);

/// Times the default network. Another's cost follows from its count of operations.
Calibration make_calibration(const AnySpace& any_space, const std::vector<double>& working_set_bytes);

/// Cuts the ring into an arc for each node, as evenly as possible, and each of those likewise for the node's ranks.
Decomposition deal_learners(Index learners, const Placement& placement);

}  // namespace halocline::ensemble
