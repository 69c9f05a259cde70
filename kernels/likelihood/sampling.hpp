#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <halocline/kernels/likelihood/events.hpp>
#include <halocline/kernels/likelihood/model.hpp>
#include <halocline/mpi_models/exact_sum.hpp>

namespace halocline::likelihood {

/// Which random numbers a sample gets. Samples that differ in either number are independent.
struct Seed {
  std::uint64_t seed = 0;
  Index sample = 0;
};

/// Species come in proportion to their yields, which like their densities must not be negative. The distribution
/// functions are followed to about 1e-10.
class Generator {
 public:
  Generator(const Model& model, const Values& values);

  /// The events that `deal` gives this rank; each depends only on its global index and the seed.
  template <class Space>
  void draw(const Space& space, Seed seed, const Deal& deal, const Events& events) const;

 private:
  struct Tables;
  std::shared_ptr<const Tables> tables_;
};

// These are independent of the events of that seed, and of each other.

/// From Poisson's distributions with these means.
Values draw_counts(const Values& means, Seed seed);
/// From the standard normal distribution.
Values draw_normals(std::size_t count, std::uint64_t seed);
/// For one toy of a study. Studies with other seeds share none.
std::uint64_t draw_seed(std::uint64_t seed, Index toy);

/// For each of `bins` equal parts of the range, the sum of its events' weights and then that of their squares.
template <class Space>
std::vector<ExactSum> histogram(const Space& space, const Events& events, int observable, Range range, int bins);

}  // namespace halocline::likelihood
