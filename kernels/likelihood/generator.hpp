#pragma once

#include <cstdint>

#include <halocline/kernels/likelihood/events.hpp>
#include <halocline/kernels/likelihood/model.hpp>

namespace halocline::likelihood {

/// Draws the events that `deal` gives this rank; each depends only on its global index and `seed`. Species come in
/// proportion to their yields, which like their densities must not be negative. The distribution functions are
/// followed to about 1e-10.
template <class Space>
void generate(const Space& space, const Model& model, const Values& values, std::uint64_t seed, const Deal& deal,
              const Events& events);

/// A draw from Poisson's distribution, independent of the events of that seed.
Index draw_count(double mean, std::uint64_t seed);

}  // namespace halocline::likelihood
