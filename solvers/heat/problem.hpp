#pragma once

#include <halocline/solvers/stencil_problem.hpp>

namespace halocline::heat {

/// u += rate * (the sum of its 2 d neighbours - 2 d u), on a grid of d = 2 or 3 dimensions. Cells beyond an edge are 0.
struct Problem : stencil::Problem {
  double rate = 0.1;

  /// For its schedule, its memory and its tuning.
  [[nodiscard]] stencil::Job job() const;
};

using stencil::Tuning;

/// Throws InputError for one at which the steps are unstable.
void check_rate(double rate, int dimensions);

}  // namespace halocline::heat
