#pragma once

#include <string>

#include <halocline/mpi_models/schedule.hpp>

#include "problem.hpp"

namespace halocline::drivers::heat {

/// The name in a machine file of one cell's update in a pass of `steps` steps, a power of two.
std::string compute_kind(int dimensions, int steps);

Schedule make_schedule(const Problem& problem, const Decomposition& decomposition, const Tuning& tuning, int threads);

}  // namespace halocline::drivers::heat
