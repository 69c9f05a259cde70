#pragma once

#include <halocline/mpi_models/farm.hpp>
#include <halocline/solvers/drift/drift.hpp>

namespace halocline::drift {

/// One farm of all the networks.
struct Level {
  double sse = 0;
  std::vector<double> costs{};  ///< By task, if the user has them.
  bool costs_are_epochs = false;
};

struct Problem {
  Drift drift;
  std::vector<Level> levels;
  Index epochs = 1'000'000;
  Index pilot_epochs = 4096;
  Index hidden = 5;
  Index seed = 0;
  FarmPolicy policy = FarmPolicy::dynamic;
  bool master_idles = false;

  [[nodiscard]] bool needs_pilot(const Level& level) const {
    return policy == FarmPolicy::longest_first && level.costs.empty();
  }
  [[nodiscard]] FarmOptions options(FarmPolicy chosen, std::vector<double> costs = {}) const {
    return {.policy = chosen, .costs = std::move(costs), .master_works = !master_idles, .polled = true};
  }
};

}  // namespace halocline::drift
