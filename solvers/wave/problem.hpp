#pragma once

#include <halocline/solvers/stencil_problem.hpp>

namespace halocline::wave {

/// The acoustic wave equation, u_tt = speed^2 * (the Laplacian of u), on a grid of 2 or 3 dimensions, in single
/// precision. It is of the second order in time. Cells beyond an edge are 0.
struct Problem : stencil::Problem {
  int order = 8;  ///< Of the differences in space: 2, 4, 6 or 8.

  /// For its schedule, its memory and its tuning.
  [[nodiscard]] stencil::Job job() const;
  /// The greatest speed * time step / spacing at which the steps are stable.
  [[nodiscard]] double stable_courant_number() const;
};

/// Of the second derivative, from the cell itself outwards, for a spacing of 1. Throws InputError for another order.
std::vector<double> difference_weights(int order);

/// What goes on in the medium. Lengths and times are in any one pair of units.
struct Survey {
  double spacing = 0;
  double time_step = 0;
  double frequency = 0;  ///< At the peak of the sources' Ricker wavelet.
  std::vector<Point> sources;
  std::vector<Point> receivers;

  /// What a source adds to its cell in the step from `step` * `time_step` on. It peaks, at 1, after 1.2 periods.
  [[nodiscard]] double wavelet(Index step) const;
};

/// A Survey, but for what follows from the medium.
struct SurveyRequest {
  double spacing = 10;
  std::optional<double> time_step{};  ///< By default 0.8 of the longest stable one.
  std::optional<double> frequency{};  ///< By default one that the grid resolves.
  std::vector<Point> sources{};
  std::vector<Point> receivers{};
};

/// For speeds from `slowest` to `fastest`. Throws InputError for a step that is unstable, which it calls `step_name`.
Survey plan_survey(const Problem& problem, const SurveyRequest& request, double slowest, double fastest,
                   std::string_view step_name = "a time step of");

}  // namespace halocline::wave
