#pragma once

#include <halocline/mpi_models/decomposition.hpp>
#include <halocline/mpi_models/placement.hpp>

namespace halocline::drivers::rlnc {

/// Cuts the ring into an arc for each node, as evenly as possible, and each of those likewise for the node's ranks.
Decomposition deal_learners(Index learners, const Placement& placement);

}  // namespace halocline::drivers::rlnc
