#pragma once

#include <cstdint>
#include <vector>

#include <halocline/kernels/likelihood/events.hpp>
#include <halocline/kernels/likelihood/model.hpp>
#include <halocline/mpi_models/exact_sum.hpp>

namespace halocline::likelihood {

/// Draws the events that `deal` gives this rank; each depends only on its global index and `seed`. Species come in
/// proportion to their yields, which like their densities must not be negative. The distribution functions are
/// followed to about 1e-10.
template <class Space>
void generate(const Space& space, const Model& model, const Values& values, std::uint64_t seed, const Deal& deal,
              const Events& events);

/// A draw from Poisson's distribution, independent of the events of that seed.
Index draw_count(double mean, std::uint64_t seed);

/// For each of `bins` equal parts of the range, the sum of its events' weights and then that of their squares.
template <class Space>
std::vector<ExactSum> histogram(const Space& space, const Events& events, int observable, Range range, int bins);

}  // namespace halocline::likelihood
