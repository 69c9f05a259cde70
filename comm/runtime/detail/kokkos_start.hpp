#pragma once

#include "mpi.hpp"

namespace halocline::detail {

/// Collective. Starts Kokkos, unless it is running, and tells whether it did. Its own arguments are then removed.
/// With 0 `threads` it takes what the user has set, or else the rank's share of the cores, or one if `threads_denied`.
bool start_kokkos(const mpi::Comm& all, int& argc, char** argv, int threads, bool threads_denied);

}  // namespace halocline::detail
