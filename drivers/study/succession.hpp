#pragma once

// What a new request may do to the folder that it is given.

#include "formats/outputs.hpp"
#include "study/study.hpp"

namespace halocline::drivers::study {

inline constexpr std::string_view summary_file = "summary.json";
inline constexpr std::string_view report_file = "report.html";

/// What the study writes, which may replace only the same of a `stored` one, and the inputs `given` in this command.
/// Throws InputError if a new study would mix its runs with the user's files.
Files files_of(const Study& study, const Settings& given, const std::optional<Study>& stored);

/// Whether anything in it would be lost with another request: a time, or a job in the queue.
bool has_stake(const Study& stored, const Runs& runs);

/// Why the runs of the one would not be runs of the other, or would be lost to it; empty if they would be.
std::string difference_between(const Study& stored, const Study& wanted);

/// Makes those that failed runs to do again.
void forget_failures(const Study& study, const Runs& runs);

}  // namespace halocline::drivers::study
