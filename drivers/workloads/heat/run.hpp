#pragma once

#include "problem.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::heat {

/// Collective: reads or generates the field, takes the steps, and writes it. Of the settings, it gives the
/// transport.
Outcome run_problem(const Context& context, const Problem& problem, const Decomposition& decomposition,
                    const Tuning& tuning, double tuning_seconds);

}  // namespace halocline::drivers::heat
