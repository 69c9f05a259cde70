#include <cmath>

#include <halocline/base/pages.hpp>
#include <halocline/base/statistics.hpp>
#include <halocline/kernels/diffusion.hpp>
#include <halocline/kernels/scaled_copy.hpp>
#include <halocline/kernels/spaces.hpp>
#include <halocline/solvers/heat/costs.hpp>

namespace halocline::heat {
namespace {

/// Slow enough that no value sinks into the subnormal numbers, on which some processors stall.
constexpr double slow_rate = 1e-6;

/// Two fields of one shape, laid over borrowed memory.
template <int Dim>
class FieldPair {
 public:
  FieldPair(const Vector& storage, const Point& extents) : box_{.hi = extents} {
    Kokkos::LayoutRight layout;
    for (int axis = 0; axis < Dim; ++axis) layout.dimension[axis] = extents[axis];
    from_ = Field<Dim>(storage.data(), layout);
    to_ = Field<Dim>(storage.data() + box_.cells(), layout);
  }

  [[nodiscard]] double updates(int steps, int threads) const {
    return busiest_thread_updates(Dim, {box_, box_, steps}, threads);
  }

  template <class Space>
  void advance(const Space& space, const Diffusion<Space, Dim>& diffusion, int steps) {
    diffusion.advance(space, {box_, box_, steps}, from_, to_);
    std::swap(from_, to_);
  }

 private:
  Box box_;
  Field<Dim> from_;
  Field<Dim> to_;
};

template <class Space>
Vector make_storage(const Space& space, Index length) {
  const Vector storage(Kokkos::view_alloc(Kokkos::WithoutInitializing, "halocline::heat::calibration"), length);
  prefer_huge_pages(storage.data(), storage.span() * sizeof(double));  // as a real field has them
  Kokkos::parallel_for("halocline::heat::first_touch",
                       Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>(space, 0, length),
                       [=](Index i) { storage(i) = 1; });
  return storage;
}

template <int Dim, class Space>
Calibration calibrate(const Space& space, const Vector& storage, const std::vector<double>& working_set_bytes) {
  const Diffusion<Space, Dim> diffusion(space, slow_rate);
  return [=](const CostTimer& time) {
    const int threads = space.concurrency();
    const auto time_passes = [&](double bytes, int most_steps) {
      const auto side = static_cast<Index>(std::pow(bytes * threads / 2 / sizeof(double), 1.0 / Dim));
      FieldPair<Dim> fields(storage, {side, side, Dim == 3 ? side : 1});
      for (int steps = 1; steps <= most_steps; steps *= 2) {
        time(compute_kind(Dim, steps), bytes, fields.updates(steps, threads),
             [&] { fields.advance(space, diffusion, steps); });
      }
    };
    for (std::size_t i = 0; i < working_set_bytes.size(); ++i) {
      // A single sweep goes at the speed of whichever cache holds the fields, so it is also timed half way between.
      if (i > 0) time_passes(std::sqrt(working_set_bytes[i - 1] * working_set_bytes[i]), 1);
      time_passes(working_set_bytes[i], max_pass_steps(Dim));
    }
  };
}

template <int Dim>
double try_kernel(const Point& extents) {
  const LightestSpace space;
  const int steps = max_pass_steps(Dim) / 4;
  const Vector storage = make_storage(space, 2 * Box{.hi = extents}.cells());
  const Diffusion<LightestSpace, Dim> diffusion(space, slow_rate);
  FieldPair<Dim> fields(storage, extents);
  double least = HUGE_VAL;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const Stopwatch watch;
    fields.advance(space, diffusion, steps);
    least = std::min(least, watch.seconds());
  }
  return least / fields.updates(steps, space.concurrency());
}

}  // namespace

Calibration make_calibration(const AnySpace& any_space, const std::vector<double>& working_set_bytes) {
  return with_space(any_space, [&](auto space) -> Calibration {
    const double most_bytes = working_set_bytes.back() * space.concurrency();
    const Vector storage = make_storage(space, static_cast<Index>(most_bytes / sizeof(double)) + 1);
    return [squares = calibrate<2>(space, storage, working_set_bytes),
            cubes = calibrate<3>(space, storage, working_set_bytes)](const CostTimer& time) {
      squares(time);
      cubes(time);
    };
  });
}

double try_kernel(int dimensions) { return dimensions == 2 ? try_kernel<2>({16, 128, 1}) : try_kernel<3>({9, 8, 64}); }

}  // namespace halocline::heat
