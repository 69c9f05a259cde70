#pragma once

#include <string>

#include <halocline/mpi_models/machine.hpp>

#include "report/text.hpp"

namespace halocline::drivers {

/// The machine file itself, and tables of its links and compute costs.
Report describe_machine(const Machine& machine);

/// A row a link, with its time at a few sizes.
std::string link_overview(const Machine& machine);

/// `text` as the value of a note.
std::string as_note(const std::string& text);

}  // namespace halocline::drivers
