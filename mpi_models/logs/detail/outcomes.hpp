#pragma once

#include <vector>

#include <halocline/base/tables/table.hpp>

namespace halocline::logs {

/// Leaves the rows of a table of timings that are runs that have ended, and says of each whether it failed. The others
/// are jobs that wait, still run or never began, and the steps of jobs. Throws InputError for a row that could be
/// either.
std::vector<bool> keep_ended_runs(Table& table);

}  // namespace halocline::logs
