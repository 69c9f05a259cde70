#pragma once

// What a new request may do to the folder that it is given.

#include "study/study.hpp"

namespace halocline::drivers::study {

inline constexpr std::string_view summary_file = "summary.json";
inline constexpr std::string_view report_file = "report.html";

/// Throws InputError if making a study of the folder would overwrite files of the user's.
void check_unused(const Study& study);

/// Whether anything in it would be lost with another request: a run that succeeded, or a job in the queue.
bool has_stake(const Study& stored, const Runs& runs);

/// Why the runs of the one would not be runs of the other; empty if they would.
std::string difference_between(const Study& stored, const Study& wanted);

/// Makes those that failed runs to do again.
void forget_failures(const Study& study, const Runs& runs);

}  // namespace halocline::drivers::study
