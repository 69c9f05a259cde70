#pragma once

#include <halocline/mpi_models/trace/describe.hpp>

#include "census.hpp"

namespace halocline::trace {

/// How far a description can be trusted: its errors, from the self-check, and in words what the recordings leave open.
app::Evidence evidence_of(const Described& described, const GridRule& rule, std::span<const Census> censuses, bool weak,
                          const Recording& largest);

}  // namespace halocline::trace
