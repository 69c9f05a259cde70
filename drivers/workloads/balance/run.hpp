#pragma once

#include "problem.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::balance {

/// Collective.
Outcome run_problem(const Context& context, const Problem& problem, const Machine* machine);

}  // namespace halocline::drivers::balance
