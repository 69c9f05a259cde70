#pragma once

#include <string>

#include <halocline/mpi_models/schedule.hpp>
#include <halocline/solvers/heat/problem.hpp>

namespace halocline::heat {

/// The name in a machine file of one cell's update in a pass of `steps` steps, a power of two.
std::string compute_kind(int dimensions, int steps);

Schedule make_schedule(const Problem& problem, const Decomposition& decomposition, const Tuning& tuning, int threads);

/// What the rank allocates, at most: two fields with ghosts, and the exchange's buffers.
double memory_bytes(const Decomposition& decomposition, int rank, int depth);

}  // namespace halocline::heat
