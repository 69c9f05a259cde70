#pragma once

#include "training.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::farm {

/// Fills in the result, the timing, the text, the checksum and any failure. There is a harvest for each level.
void describe(const Problem& problem, const std::vector<Harvest>& harvests, int ranks, Outcome& outcome);

}  // namespace halocline::drivers::farm
