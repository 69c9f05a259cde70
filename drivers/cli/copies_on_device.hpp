#pragma once

#include <vector>

#include <halocline/mpi_models/machine.hpp>
#include <halocline/solvers/calibration.hpp>

namespace halocline::drivers {

struct LaunchCosts {
  ComputeSample launch;
  ComputeSample wait;
};

/// Of this rank's device, as device_work.hpp defines them.
LaunchCosts time_launches();

/// Copies within the device and to and from the host, each with the fence after it.
Calibration calibrate_device_copies(const std::vector<double>& working_set_bytes);

}  // namespace halocline::drivers
