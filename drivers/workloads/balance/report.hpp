#pragma once

#include "problem.hpp"
#include "report/text.hpp"

namespace halocline::drivers::balance {

/// Some iterations, and the round of balancing that ends them.
struct Period {
  Index iterations = 0;
  double iteration_seconds = 0;
  std::vector<int> rank_of_chunk{};
  std::vector<double> rank_seconds{};  ///< Their loads, with the background.
  PerMechanism<Index> cut{};
  Transfers moved{};
  std::optional<double> round_seconds{};  ///< If measured.
};

Report describe(const std::vector<Period>& periods);

}  // namespace halocline::drivers::balance
