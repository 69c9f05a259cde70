#pragma once

#include "../workload.hpp"
#include "mlfit/problem.hpp"

namespace halocline::drivers::mlfit {

/// Collective. The outcome's settings are left to the caller.
Outcome run_problem(const Context& context, const Problem& problem);

}  // namespace halocline::drivers::mlfit
