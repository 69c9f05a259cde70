#pragma once

#include <halocline/solvers/wave/solver.hpp>

#include "workloads/stencil_workload.hpp"

namespace halocline::drivers {

/// What the user has said of the medium and the survey. The rest follows from the speeds.
struct WaveInputs : wave::SurveyRequest {
  ArrayPlace speeds;            ///< None for a generated medium.
  std::optional<double> speed;  ///< The same everywhere.
  ArrayPlace traces;
  ArrayPlace output;
};

/// Collective: reads or generates the medium, takes the steps, and writes the results.
Outcome run_wave(const Context& context, const wave::Problem& problem, const WaveInputs& inputs, const Tuned& tuned);

std::unique_ptr<wave::Solver> make_wave_on_device(const Communicator& world, const wave::Problem& problem,
                                                  const Tuned& tuned);
Calibration calibrate_wave_on_device(const std::vector<double>& working_set_bytes);

}  // namespace halocline::drivers
