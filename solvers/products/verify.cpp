#include <cmath>
#include <limits>

#include <halocline/base/bytes.hpp>
#include <halocline/kernels/checksum.hpp>
#include <halocline/solvers/products/multiply.hpp>

namespace halocline::products {
namespace {

template <class Space>
double largest_error(const Space& space, const Communicator& world, const Shape& shape, const Matrices& matrices) {
  std::vector<double> r(shape.columns);
  for (std::size_t i = 0; i < r.size(); ++i)
    r[i] = (1 + static_cast<double>(scramble(i) >> 11) * 0x1p-53) / 4 / static_cast<double>(r.size());
  std::string all;
  for (const std::string& part : world.all_gather(bytes_of<double>(product::weighted_sum(space, matrices.c, r, false))))
    all += part;

  double largest = 0;
  if (world.rank() == 0) {
    const auto times_r = [&](bool magnitudes) {
      return product::inner_products(space, matrices.a, product::weighted_sum(space, matrices.b, r, magnitudes),
                                     magnitudes);
    };
    const std::vector<double> found = from_bytes<double>(all);
    const std::vector<double> expected = times_r(false);
    const std::vector<double> scale = times_r(true);
    for (std::size_t row = 0; row < found.size(); ++row) {
      const double error = std::abs(found[row] - expected[row]) / (scale[row] + std::numeric_limits<double>::min());
      if (error > largest || std::isnan(error)) largest = error;
    }
  }
  return world.all_reduce(largest, Reduction::max);
}

}  // namespace

Verdict verify(const AnySpace& space, const Communicator& world, const Shape& shape, const Matrices& matrices) {
  // Each of the two ways rounds at most depth + columns times, by half an epsilon.
  return {with_space(space, [&](auto own) { return largest_error(own, world, shape, matrices); }),
          static_cast<double>(shape.depth + shape.columns + 4) * std::numeric_limits<double>::epsilon()};
}

}  // namespace halocline::products
