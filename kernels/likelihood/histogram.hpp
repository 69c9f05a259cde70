#pragma once

#include <vector>

#include <halocline/kernels/likelihood/events.hpp>
#include <halocline/mpi_models/exact_sum.hpp>

namespace halocline::likelihood {

/// For each of `bins` equal parts of the range, the sum of its events' weights and then that of their squares.
template <class Space>
std::vector<ExactSum> histogram(const Space& space, const Events& events, int observable, Range range, int bins);

}  // namespace halocline::likelihood
