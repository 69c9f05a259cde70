#pragma once

#include <memory>
#include <vector>

#include <halocline/mpi_models/schedule.hpp>

#include "trace/recording.hpp"

namespace halocline::drivers::recording {

/// The recorded computation and calls, with each rank renumbered to its seat.
Schedule make_schedule(const std::shared_ptr<const trace::Recording>& recording, const std::vector<int>& seat_of_rank);

}  // namespace halocline::drivers::recording
