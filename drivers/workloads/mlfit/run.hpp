#pragma once

#include <string>
#include <vector>

#include <halocline/comm/timers.hpp>
#include <halocline/solvers/likelihood/fit.hpp>

#include "files.hpp"
#include "report/text.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::mlfit {

inline constexpr const char* fit_format = "halocline-fit/1";

/// Collective. The outcome's settings are left to the caller.
Outcome run_problem(const Context& context, const Problem& problem);

/// What an earlier --output holds; nothing, if it is absent or damaged.
struct StoredFit {
  bool valid = false;
  bool has_estimates = false;
};
StoredFit read_stored_fit(const std::filesystem::path& path);

Json sample_json(const Sample& sample);
/// The parameters, their correlations and the warnings.
Json fit_json(const NamedModel& model, const likelihood::Fit& fit);
/// For each observable. Collective.
Json projections_json(const likelihood::Objective& objective, const likelihood::Values& values, int bins);
/// Each phase's seconds on each rank, and MPI's share of `job_seconds`, the mean over ranks.
Json timing_json(const std::vector<TimerSummary>& timers, double job_seconds);

/// The same for people.
std::string result_text(const Json& result, const Json& timing);

/// A result's part of a report's page.
void draw_figures(const JsonValue& result, report::Section& section);

}  // namespace halocline::drivers::mlfit
