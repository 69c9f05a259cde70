#pragma once

#include <span>

#include <halocline/mpi_models/link_fit.hpp>

namespace halocline::detail {

struct Line {
  double beta = 0;
  double tau = 0;
  double total_error = 0;  ///< The sum of |beta + n tau - t| / t.
};

/// The line of least total error with beta and tau at least 0, for two or more samples of different sizes.
Line fit_line(std::span<const Sample> samples);

}  // namespace halocline::detail
