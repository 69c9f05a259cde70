#pragma once

#include <memory>
#include <vector>

#include <halocline/mpi_models/schedule.hpp>
#include <halocline/mpi_models/trace/recording.hpp>

namespace halocline::trace {

/// The recorded computation and calls, with each rank renumbered to its seat.
Schedule make_schedule(const std::shared_ptr<const Recording>& recording, const std::vector<int>& seat_of_rank);

}  // namespace halocline::trace
