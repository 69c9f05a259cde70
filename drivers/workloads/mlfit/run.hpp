#pragma once

#include <string>
#include <vector>

#include <halocline/comm/timers.hpp>
#include <halocline/solvers/likelihood/toys.hpp>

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

/// The file, or each sample's by its name.
Json data_json(const Problem& problem);
Json census_json(const Dataset& data);
/// The parameters, their correlations, the warnings and the projections.
Json fit_json(const NamedModel& model, const likelihood::Fit& fit);
Json toys_json(const likelihood::Truth& truth, const std::vector<likelihood::Toy>& toys);
/// Each phase's seconds on each rank, and MPI's share of `job_seconds`, the mean over ranks.
Json timing_json(const std::vector<TimerSummary>& timers, double job_seconds);

/// The same for people.
std::string result_text(const Json& result, const Json& timing);
std::string toys_text(const Json& toys);
/// To the digit at which `error` has its third.
std::string to_error(const Json& value, const Json& error, bool sign = false);

/// A result's part of a report's page.
void draw_figures(const JsonValue& result, report::Section& section);
void draw_toys(const JsonValue& toys, report::Section& section);

}  // namespace halocline::drivers::mlfit
