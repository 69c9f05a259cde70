#pragma once

#include <string>
#include <vector>

#include "fit.hpp"
#include "report/text.hpp"

namespace halocline::drivers::mlfit {

Json sample_json(const Sample& sample);
/// The parameters, their correlations and the warnings.
Json fit_json(const ModelFile& file, const Fit& fit);
/// Each phase's seconds on each rank, and MPI's share of `job_seconds`, the mean over ranks.
Json timing_json(const std::vector<TimerSummary>& timers, double job_seconds);

/// The same for people.
std::string result_text(const Json& result, const Json& timing);

}  // namespace halocline::drivers::mlfit
