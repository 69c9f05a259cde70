#pragma once

#include <string>
#include <vector>

#include <halocline/mpi_models/machine.hpp>

namespace halocline::detail {

/// A machine file keeps unknown keys as notes. This gives a sentence for each that looks like a slip for a known one.
std::vector<std::string> misspelt_keys(const Machine& machine);

}  // namespace halocline::detail
