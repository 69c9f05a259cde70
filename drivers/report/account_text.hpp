#pragma once

// A trace's account, in words and as JSON.

#include <halocline/mpi_models/trace/recording.hpp>

#include "report/text.hpp"

namespace halocline::trace {

/// The job, its length on each clock, and its losses.
drivers::Report account_report(const Recording& recording);

// Of a loss as that JSON has it:
std::string cause_text(std::string_view cause);
/// Empty if no one thing is behind it.
std::string culprit_text(const Json& loss);

}  // namespace halocline::trace
