#pragma once

#include <string>

#include <halocline/mpi_models/machine.hpp>

#include "report/text.hpp"

namespace halocline::drivers {

/// The machine file itself, and tables of its links and compute costs.
Report describe_machine(const Machine& machine);

/// A row a link, with its time at a few sizes.
std::string link_overview(const Machine& machine);

/// The mechanism, and whether it is emulated.
std::string label_of(Mechanism mechanism, const Link& link);

}  // namespace halocline::drivers
