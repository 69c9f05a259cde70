#pragma once

#include <optional>

#include <halocline/solvers/drift/problem.hpp>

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

}  // namespace halocline::drivers::farm
