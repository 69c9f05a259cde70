#pragma once

#include <optional>

#include <halocline/solvers/drift/problem.hpp>
#include <halocline/solvers/drift/training.hpp>

#include "workloads/workload.hpp"

namespace halocline::drivers::farm {

using drift::Drift;
using drift::Level;

inline constexpr Index min_sensors = 3;
inline constexpr Index max_sensors = 1000;
inline constexpr Index max_calibrations = 1000;

/// A row for each sensor and a column for each calibration, with or without their names. Throws InputError.
Drift read_drift(const std::string& path, std::optional<char> decimal_mark);

/// Gives each level its costs, from an earlier run's JSON or from a list with a number for each task. Throws
/// InputError.
void read_costs(const std::string& path, Index tasks, std::vector<Level>& levels);

/// Fills in the result, the timing, the text, the checksum and any failure. There is a harvest for each level.
void describe(const drift::Problem& problem, const std::vector<drift::Harvest>& harvests, int ranks, Outcome& outcome);

/// A result's part of a report's page.
void draw_figures(const JsonValue& result, report::Section& section);

}  // namespace halocline::drivers::farm
