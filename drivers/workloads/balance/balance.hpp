#pragma once

#include <string>

#include <halocline/solvers/chunks/problem.hpp>

#include "report/text.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::balance {

/// A row for each period and a column for each rank, or one column with a row for each rank. Throws InputError.
chunks::Background read_background(const std::string& path);

Report describe(const std::vector<chunks::Period>& periods);

/// A result's part of a report's page.
void draw_figures(const JsonValue& result, report::Section& section);

}  // namespace halocline::drivers::balance
