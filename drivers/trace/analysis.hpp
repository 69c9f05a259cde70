#pragma once

// A trace's account, in words and as JSON.

#include "support/report.hpp"
#include "trace/recording.hpp"

namespace halocline::drivers::trace {

/// The job, its length on each clock, and its losses.
Report account_report(const Recording& recording);

// Of a loss as that JSON has it:
std::string cause_text(std::string_view cause);
/// Empty if no one thing is behind it.
std::string culprit_text(const Json& loss);

}  // namespace halocline::drivers::trace
