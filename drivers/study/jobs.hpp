#pragma once

// A study's job scripts: one for each layout, which does the runs that have no result yet.

#include "launch/launcher.hpp"
#include "study/study.hpp"
#include "workloads/context.hpp"

namespace halocline::drivers::study {

struct BatchJob {
  const Point* point = nullptr;
  int runs = 0;
  std::int64_t limit_minutes = 0;
  std::string script;
};

/// Throws InputError if it could not run a study.
void check_template(const Context& context, const std::string& text, const BatchSettings& batch);

/// For the points that have runs to do. `own_template` is empty for Slurm's. The study must outlive them.
std::vector<BatchJob> make_jobs(const Study& study, const Launcher& launcher, const std::string& own_template);

/// What the jobs will cost.
Report cost_report(const Study& study, const std::vector<BatchJob>& jobs);

}  // namespace halocline::drivers::study
