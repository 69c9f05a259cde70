#pragma once

#include <halocline/solvers/drift/training.hpp>

#include "files.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::farm {

/// Fills in the result, the timing, the text, the checksum and any failure. There is a harvest for each level.
void describe(const drift::Problem& problem, const std::vector<drift::Harvest>& harvests, int ranks, Outcome& outcome);

/// A result's part of a report's page.
void draw_figures(const JsonValue& result, report::Section& section);

}  // namespace halocline::drivers::farm
