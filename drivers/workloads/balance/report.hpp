#pragma once

#include <halocline/solvers/chunks/problem.hpp>

#include "report/text.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::balance {

Report describe(const std::vector<chunks::Period>& periods);

/// A result's part of a report's page.
void draw_figures(const JsonValue& result, report::Section& section);

}  // namespace halocline::drivers::balance
