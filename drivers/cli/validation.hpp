#pragma once

// Cases that were both predicted and run, as the JSON of `validate` lists them.

#include "workloads/workload.hpp"

namespace halocline::drivers {

struct Validation {
  Json cases = Json::array();
  Json skipped = Json::array();

  /// Takes in the cases of another report of `validate`. The times of those that it has already join theirs.
  void merge(const Json& report);
  /// With each case's median and errors, and their statistics.
  [[nodiscard]] Report report() const;
};

/// Runs the validation cases of the named workloads, or of all, in the job's own layout. Collective; only rank 0's
/// result is complete.
Validation validate_here(const Context& context, const Machine& machine, const std::vector<std::string>& workloads,
                         int repeats);

}  // namespace halocline::drivers
