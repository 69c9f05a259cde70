#pragma once

#include <cmath>
#include <vector>

#include <halocline/comm/grid.hpp>
#include <halocline/kernels/portable_diffusion.hpp>
#include <halocline/solvers/heat/costs.hpp>

namespace halocline::heat {

/// Single steps over squares and cubes, each with the fence after it.
template <class Space>
Calibration calibrate_device(const Space& space, const std::vector<double>& working_set_bytes) {
  using Memory = typename Space::memory_space;
  const auto storage = halocline::detail::make_field<double, Kokkos::LayoutRight>(
      space, "halocline::heat::calibration", std::array{static_cast<Index>(working_set_bytes.back() / sizeof(double))});
  return [=](const CostTimer& time) {
    const auto time_step = [&](double bytes, const auto& from) {
      const std::remove_cvref_t<decltype(from)> to(from.data() + from.size(), from.layout());
      const Box all{.hi = extents_of(from)};
      time(device_kind(static_cast<int>(from.rank)), bytes, static_cast<double>(all.cells()), [&] {
        diffuse_once(space, {all, all}, 0.1, from, to);
        halocline::detail::fence(space, "halocline::heat");
      });
    };
    for (const double bytes : working_set_bytes) {
      const auto side = static_cast<std::size_t>(std::sqrt(bytes / 2 / sizeof(double)));
      const auto edge = static_cast<std::size_t>(std::cbrt(bytes / 2 / sizeof(double)));
      time_step(bytes, Kokkos::View<double**, Kokkos::LayoutRight, Memory>(storage.data(), side, side));
      time_step(bytes, Kokkos::View<double***, Kokkos::LayoutRight, Memory>(storage.data(), edge, edge, edge));
    }
  };
}

}  // namespace halocline::heat
