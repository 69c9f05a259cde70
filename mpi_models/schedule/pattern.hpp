#pragma once

#include <halocline/mpi_models/operations.hpp>
#include <halocline/mpi_models/schedule.hpp>

namespace halocline {

/// One call of an operation among all ranks, as a benchmark times it in a loop.
Schedule pattern_schedule(MpiOperation operation, std::int64_t bytes, int ranks);

}  // namespace halocline
