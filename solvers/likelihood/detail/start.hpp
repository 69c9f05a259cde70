#pragma once

#include <halocline/solvers/likelihood/objective.hpp>

namespace halocline::likelihood {

/// The start values, with the yields moved to where a minimiser does better from.
Values balanced_start(Objective& objective);

}  // namespace halocline::likelihood
