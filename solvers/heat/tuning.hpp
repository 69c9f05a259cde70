#pragma once

#include <halocline/comm/communicator.hpp>
#include <halocline/kernels/spaces.hpp>
#include <halocline/mpi_models/simulator.hpp>
#include <halocline/solvers/heat/problem.hpp>

namespace halocline::heat {

/// Decides whatever the problem leaves to auto, by predicted time. Does not communicate.
Tuning choose_tuning(const Problem& problem, const Decomposition& decomposition, const Machine& machine,
                     const Placement& placement, const PredictionOptions& options);

/// The same from a trial of about a millisecond, in place of a machine file. Collective.
Tuning try_tuning(const Problem& problem, const Decomposition& decomposition, const Communicator& world);

/// What a run with `tuning`, which has a machine, will report: the window if any two ranks use it.
Transport predict_transport(const Problem& problem, const Decomposition& decomposition, const Tuning& tuning,
                            const Placement& placement);

}  // namespace halocline::heat
