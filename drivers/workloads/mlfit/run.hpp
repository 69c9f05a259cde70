#pragma once

#include "problem.hpp"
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

}  // namespace halocline::drivers::mlfit
