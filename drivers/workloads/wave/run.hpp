#pragma once

#include <halocline/solvers/wave/solver.hpp>

#include "workloads/stencil_workload.hpp"

namespace halocline::drivers {

/// What the user has said of the medium and the survey. The rest follows from the speeds.
struct WaveInputs {
  std::string speeds_path;  ///< Empty for a generated medium.
  NpyHeader speeds;
  std::optional<double> speed;  ///< The same everywhere.
  double spacing = 10;
  std::optional<double> time_step;
  std::optional<double> frequency;
  std::vector<Point> sources;
  std::vector<Point> receivers;
  std::string traces_path;
  std::string output_path;
};

/// Collective: reads or generates the medium, takes the steps, and writes the results.
Outcome run_wave(const Context& context, const wave::Problem& problem, const WaveInputs& inputs, const Tuned& tuned);

std::unique_ptr<wave::Solver> make_wave_on_device(const Communicator& world, const wave::Problem& problem,
                                                  const Tuned& tuned);
Calibration calibrate_wave_on_device(const std::vector<double>& working_set_bytes);

}  // namespace halocline::drivers
