#pragma once

#include <halocline/mpi_models/simulator.hpp>
#include <halocline/solvers/chunks/problem.hpp>

namespace halocline::chunks {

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

struct Forecast {
  Schedule schedule;
  std::function<double(int rank)> memory_bytes;
  std::function<std::vector<Period>()> periods;  ///< It simulates each.
};

/// The real policy, on nominal loads.
Forecast forecast(const Problem& problem, const Machine& machine, const Placement& placement,
                  const PredictionOptions& options);

}  // namespace halocline::chunks
