#pragma once

#include <halocline/mpi_models/placement.hpp>

#include "app/description.hpp"

namespace halocline::drivers::app {

Decomposition decompose(const Description& app, const Placement& placement);
Schedule make_schedule(const Description& app, const Decomposition& decomposition, int threads);
/// For the rank's cells and their widest ghosts.
double memory_bytes(const Description& app, const Decomposition& decomposition, int rank);

}  // namespace halocline::drivers::app
