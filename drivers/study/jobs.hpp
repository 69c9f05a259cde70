#pragma once

#include "study/study.hpp"
#include "workloads/context.hpp"

// A study's job scripts: one for each layout, which does the runs that have no result yet.

namespace halocline::drivers::study {

struct BatchJob {
  const Point* point = nullptr;
  int runs = 0;
  std::int64_t limit_minutes = 0;
  std::int64_t least_minutes = 0;  ///< To which a budget may cut that.
  std::string script;
};

/// Throws InputError if it could not run a study.
void check_template(const Context& context, const std::string& text, const BatchSettings& batch);

/// For the points that have runs to do. `own_template` is empty for Slurm's. The study must outlive them.
/// Throws InputError if they cannot keep to its budget.
std::vector<BatchJob> make_jobs(const Study& study, const std::string& own_template);

/// What the jobs will cost.
Report cost_report(const Study& study, const std::vector<BatchJob>& jobs);

// Handing a study's job scripts to the scheduler. Each job's id is kept beside its script.

/// The layouts whose jobs Slurm still has, waiting or running. No other scheduler is asked. Throws Error.
std::vector<Layout> queued_layouts(const Study& study);

/// Those that are not queued already. Throws Error if the scheduler refuses one; those before it stay submitted.
void submit(const Context& context, const Study& study, const std::vector<BatchJob>& jobs);

/// Until none is queued; with another scheduler than Slurm, until every run has its result.
void await_jobs(const Study& study);

}  // namespace halocline::drivers::study
