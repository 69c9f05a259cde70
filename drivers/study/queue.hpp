#pragma once

// Handing a study's job scripts to the scheduler. Each job's id is kept beside its script.

#include "study/jobs.hpp"

namespace halocline::drivers::study {

/// The layouts whose jobs Slurm still has, waiting or running. No other scheduler is asked. Throws Error.
std::vector<Layout> queued_layouts(const Study& study);

/// Those that are not queued already. Throws Error if the scheduler refuses one; those before it stay submitted.
void submit(const Context& context, const Study& study, const std::vector<BatchJob>& jobs);

/// Until none is queued; with another scheduler than Slurm, until every run has its result.
void await_jobs(const Study& study);

}  // namespace halocline::drivers::study
