#pragma once

#include <halocline/solvers/heat/problem.hpp>

#include "workloads/stencil_workload.hpp"

namespace halocline::drivers {

/// Where a field comes from, and where it goes.
struct FieldFiles {
  ArrayPlace input;  ///< None for a generated field.
  Index seed = 0;
  ArrayPlace output;
};

/// Collective: reads or generates the field, takes the steps, and writes it. Of the settings, it gives the transport.
Outcome run_heat(const Context& context, const heat::Problem& problem, const FieldFiles& files, const Tuned& tuned);

}  // namespace halocline::drivers
