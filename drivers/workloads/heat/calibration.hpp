#pragma once

#include <vector>

#include "workloads/workload.hpp"

namespace halocline::drivers::heat {

/// Passes of 1, 2, 4, ... steps over squares and cubes.
Calibration make_calibration(Backend backend, const std::vector<double>& working_set_bytes);

/// The seconds of one cell's update, from a trial of some tens of microseconds on this thread.
double try_kernel(int dimensions);

}  // namespace halocline::drivers::heat
