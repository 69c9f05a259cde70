#pragma once

#include <halocline/mpi_models/simulator.hpp>

#include "heat/problem.hpp"
#include "support/context.hpp"

namespace halocline::drivers::heat {

/// Decides whatever the problem leaves to auto, by predicted time. Does not communicate.
Tuning choose_tuning(const Problem& problem, const Machine& machine, const Placement& placement,
                     const PredictionOptions& options);

/// The same from a trial of about a millisecond, in place of a machine file. Collective.
Tuning try_tuning(const Problem& problem, const Context& context);

}  // namespace halocline::drivers::heat
