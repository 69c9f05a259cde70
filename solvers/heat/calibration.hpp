#pragma once

#include <vector>

#include <halocline/kernels/spaces.hpp>
#include <halocline/mpi_models/simulator.hpp>
#include <halocline/solvers/calibration.hpp>

namespace halocline::heat {

/// Passes of 1, 2, 4, ... steps over squares and cubes.
Calibration make_calibration(const AnySpace& any_space, const std::vector<double>& working_set_bytes);

/// The seconds of one cell's update, from a trial of some tens of microseconds on this thread.
double try_kernel(int dimensions);

}  // namespace halocline::heat
