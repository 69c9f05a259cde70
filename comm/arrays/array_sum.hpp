#pragma once

#include <halocline/comm/any_array.hpp>
#include <halocline/mpi_models/exact_sum.hpp>

namespace halocline {

/// All elements, to give to Communicator::sum. Throws InputError unless they are integers or real numbers.
ExactSum exact_sum_of(const AnyArray& array);

}  // namespace halocline
