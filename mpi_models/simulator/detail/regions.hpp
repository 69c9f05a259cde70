#pragma once

#include <span>
#include <vector>

#include <halocline/mpi_models/placement.hpp>
#include <halocline/mpi_models/schedule.hpp>

namespace halocline::detail {

/// The ranks of about `nodes` whole nodes, in rising order: around each of `centres`, the nodes that messages reach in
/// the fewest steps.
std::vector<int> ranks_around(std::span<const int> centres, int nodes, const Schedule& schedule,
                              const Placement& placement);

}  // namespace halocline::detail
