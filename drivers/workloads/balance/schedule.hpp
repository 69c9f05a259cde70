#pragma once

#include "problem.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::balance {

/// The loads that a prediction goes by.
class NominalLoads {
 public:
  /// Without a cost from the machine or the options, only their proportions mean anything.
  NominalLoads(const Problem& problem, const Machine* machine, const PredictionOptions& options = {});

  /// Replaces the seconds and the speed.
  void apply(Index period, RankLoad& load) const;

 private:
  const Problem& problem_;
  double seconds_per_work_;
};

void add_background(const Problem& problem, int rank, int ranks, Index period, RankLoad& load);

/// The real policy, on nominal loads.
Plan make_plan(const Problem& problem, const Machine& machine, const Placement& placement,
               const PredictionOptions& options);

}  // namespace halocline::drivers::balance
