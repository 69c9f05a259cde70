#include <cmath>
#include <limits>

#include "backend.hpp"

namespace halocline::stencil {
namespace {

constexpr Index run_cells = 256;

/// Adds the terms exactly, with vectors. Each pass rounds every term to a multiple of one unit, so coarse that those
/// multiples add up without error, and leaves what the rounding took off (Rump, Ogita and Oishi, 2008).
template <class T>
void add_run(const T* values, Index count, ExactSum& sum) {
  std::array<double, run_cells> terms;
  double size = 0;
#pragma omp simd reduction(+ : size)
  for (Index i = 0; i < count; ++i) size += std::abs(terms[i] = values[i]);
  for (int pass = 0; pass < 4 && size > 1e-270 && size < 1e300; ++pass) {
    const double coarse = std::ldexp(8.0, std::ilogb(size));
    double rounded = 0;
    size = 0;
#pragma omp simd reduction(+ : rounded, size)
    for (Index i = 0; i < count; ++i) {
      const double part = (terms[i] + coarse) - coarse;
      rounded += part;
      size += std::abs(terms[i] -= part);
    }
    sum += rounded;
  }
  for (Index i = 0; i < count && size != 0; ++i) sum += terms[i];
}

/// The values of a type, in the order of their bits: -0 is below +0, and what is not a number lies beyond both ends.
template <class T>
struct Ordered {
  using Key = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;
  static Key flip(Key bits) { return bits < 0 ? bits ^ std::numeric_limits<Key>::max() : bits; }

  Key least = flip(std::bit_cast<Key>(std::numeric_limits<T>::infinity()));
  Key greatest = flip(std::bit_cast<Key>(-std::numeric_limits<T>::infinity()));

  void add(const T* values, Index count) {
    Ordered own = *this;
    for (Index i = 0; i < count; ++i) {
      const Key key = flip(std::bit_cast<Key>(values[i]));
      own.least = std::min(own.least, key);
      own.greatest = std::max(own.greatest, key);
    }
    *this = own;
  }

  [[nodiscard]] double value(Reduction reduction) const {
    const auto low = std::bit_cast<T>(flip(least));
    const auto high = std::bit_cast<T>(flip(greatest));
    return std::isunordered(low, high) ? NAN : reduction == Reduction::min ? low : high;
  }
};

}  // namespace

template <class T>
double reduce_on_host(const AnySpace& any_space, const Communicator& world, Reduction reduction, const Box& box,
                      const Array<T>& values) {
  struct alignas(128) Part {
    ExactSum sum;
    Ordered<T> extremes;
  };
  std::vector<Part> parts;
  with_space(any_space, [&]<class Space>(const Space& space) {
    const int workers = space.concurrency();
    parts.resize(workers);
    const Point shape{box.extent(z_axis), box.extent(y_axis), divide_up(box.extent(x_axis), run_cells)};
    const Index runs = Box{.hi = shape}.cells();
    Kokkos::parallel_for("halocline::stencil::reduce", Kokkos::RangePolicy<Space>(space, 0, workers), [&](int worker) {
      for (Index run = even_cut(runs, workers, worker); run < even_cut(runs, workers, worker + 1); ++run) {
        const auto [z, y, x] = unravel(run, shape);
        const T* const first = values.at({box.lo[z_axis] + z, box.lo[y_axis] + y, box.lo[x_axis] + x * run_cells});
        const Index count = std::min(run_cells, box.extent(x_axis) - x * run_cells);
        reduction == Reduction::sum ? add_run(first, count, parts[worker].sum)
                                    : parts[worker].extremes.add(first, count);
      }
    });
  });
  Part total;
  for (const auto& [sum, extremes] : parts) {
    total.sum += sum;
    total.extremes = {std::min(total.extremes.least, extremes.least),
                      std::max(total.extremes.greatest, extremes.greatest)};
  }
  return reduction == Reduction::sum ? world.sum(total.sum)
                                     : world.all_reduce(total.extremes.value(reduction), reduction);
}

template double reduce_on_host(const AnySpace&, const Communicator&, Reduction, const Box&, const Array<float>&);
template double reduce_on_host(const AnySpace&, const Communicator&, Reduction, const Box&, const Array<double>&);

}  // namespace halocline::stencil
