#pragma once

#include <halocline/solvers/ensemble/training.hpp>

#include "dataset.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::rlnc {

/// Collective. Trains, with notes of the progress and with the context's checkpoints, and sets the outcome's times.
ensemble::Training run_training(const Context& context, const ensemble::Problem& problem, const Dataset& dataset,
                                const Machine* machine, Outcome& outcome);

}  // namespace halocline::drivers::rlnc
