#pragma once

#include "objective.hpp"
#include "report/text.hpp"

namespace halocline::drivers::mlfit {

/// For each observable, its histogram beside the model's integral over each bin, and their pulls. Collective.
Json project(const Context& context, const Objective& objective, const Values& values, int bins);

}  // namespace halocline::drivers::mlfit
