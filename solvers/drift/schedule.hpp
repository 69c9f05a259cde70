#pragma once

#include <halocline/kernels/spaces.hpp>
#include <halocline/mpi_models/simulator.hpp>
#include <halocline/solvers/calibration.hpp>
#include <halocline/solvers/drift/problem.hpp>

namespace halocline::drift {

/// The real policy, on the epochs of an earlier run or else on assumed ones.
Schedule make_schedule(const Problem& problem, int ranks);

Calibration make_calibration();

}  // namespace halocline::drift
