#pragma once

#include <string>
#include <vector>

#include <halocline/comm/communicator.hpp>
#include <halocline/kernels/spaces.hpp>
#include <halocline/mpi_models/schedule.hpp>
#include <halocline/mpi_models/simulator.hpp>
#include <halocline/solvers/calibration.hpp>
#include <halocline/solvers/heat/problem.hpp>

// What a heat job costs, and the choices that follow from that.

namespace halocline::heat {

/// The name in a machine file of one cell's update in a pass of `steps` steps, a power of two.
std::string compute_kind(int dimensions, int steps);
/// The same on a GPU.
std::string device_kind(int dimensions);

Schedule make_schedule(const Problem& problem, const Decomposition& decomposition, const Tuning& tuning, int threads);

/// What the rank allocates, at most: two fields with ghosts, and the exchange's buffers.
double memory_bytes(const Decomposition& decomposition, int rank, int depth);

/// Passes of 1, 2, 4, ... steps over squares and cubes.
Calibration make_calibration(const AnySpace& any_space, const std::vector<double>& working_set_bytes);

/// The seconds of one cell's update, from a trial of some tens of microseconds on this thread.
double try_kernel(int dimensions);

/// Decides whatever the problem leaves to auto, by predicted time. Does not communicate.
Tuning choose_tuning(const Problem& problem, const Decomposition& decomposition, const Machine& machine,
                     const Placement& placement, const PredictionOptions& options);

/// The same from a trial of about a millisecond, in place of a machine file. Collective.
Tuning try_tuning(const Problem& problem, const Decomposition& decomposition, const Communicator& world);

/// What a run with `tuning`, which has a machine, will report: the window if any two ranks use it.
Transport predict_transport(const Problem& problem, const Decomposition& decomposition, const Tuning& tuning,
                            const Placement& placement);

}  // namespace halocline::heat
