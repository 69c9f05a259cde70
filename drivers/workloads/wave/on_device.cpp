#include <halocline/solvers/wave/portable_solver.hpp>

#include "run.hpp"
#include "workloads/device_space.hpp"

namespace halocline::drivers {
namespace {

// In a build without a device, the library has these compiled already.
template <class Space, class... Arguments>
std::unique_ptr<wave::Solver> solver_in(const Space& space, const Arguments&... arguments) {
  if constexpr (std::is_constructible_v<AnySpace, Space>) {
    return wave::make_solver(space, arguments...);
  } else {
    return wave::make_portable_solver(space, arguments...);
  }
}

template <class Space>
Calibration calibration_in(const Space& space, const std::vector<double>& working_set_bytes) {
  if constexpr (std::is_constructible_v<AnySpace, Space>) {
    return wave::make_calibration(space, working_set_bytes);
  } else {
    return wave::make_portable_calibration(space, working_set_bytes);
  }
}

}  // namespace

std::unique_ptr<wave::Solver> make_wave_on_device(const Communicator& world, const wave::Problem& problem,
                                                  const Tuned& tuned) {
  return solver_in(DeviceSpace(), world, problem, tuned.decomposition, tuned.tuning);
}

Calibration calibrate_wave_on_device(const std::vector<double>& working_set_bytes) {
  return calibration_in(DeviceSpace(), working_set_bytes);
}

}  // namespace halocline::drivers
