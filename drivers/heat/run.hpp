#pragma once

#include "../workload.hpp"
#include "heat/problem.hpp"

namespace halocline::drivers::heat {

/// Collective: reads or generates the field, takes the steps, and writes it. Leaves the outcome's settings empty.
Outcome run_problem(const Context& context, const Problem& problem, const Tuning& tuning, double tuning_seconds);

}  // namespace halocline::drivers::heat
