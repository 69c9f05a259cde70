#include "cli/copies_on_device.hpp"

#include <halocline/base/statistics.hpp>
#include <halocline/comm/grid.hpp>
#include <halocline/mpi_models/device_work.hpp>

#include "workloads/device_space.hpp"

namespace halocline::drivers {
namespace {

using Policy = Kokkos::RangePolicy<DeviceSpace, Kokkos::IndexType<Index>>;
template <class Memory>
using Numbers = Kokkos::View<double*, Kokkos::LayoutRight, Memory>;

struct CopyNumbers {
  const double* from;
  double* to;
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { to[i] = from[i]; }
};

void fence(const DeviceSpace& space) { halocline::detail::fence(space, "halocline::probe"); }

}  // namespace

LaunchCosts time_launches() {
  const DeviceSpace space;
  const auto two = halocline::detail::make_field<double, Kokkos::LayoutRight>(space, "halocline::probe::launch",
                                                                              std::array<Index, 1>{2});
  const auto sample = [&](int queued) {
    constexpr int launches = 200;
    std::vector<double> times(25);
    for (double& seconds : times) {
      const Stopwatch watch;
      for (int launched = 1; launched <= launches; ++launched) {
        Kokkos::parallel_for("halocline::probe::launch", Policy(space, 0, 1), CopyNumbers{two.data(), two.data() + 1});
        if (launched % queued == 0) fence(space);
      }
      seconds = watch.seconds() / launches;
    }
    return ComputeSample{.seconds_per_unit = median(times), .noise = relative_noise(times)};
  };
  return {.launch = sample(100), .wait = sample(1)};
}

Calibration calibrate_device_copies(const std::vector<double>& working_set_bytes) {
  using Own = Numbers<DeviceSpace::memory_space>;
  const DeviceSpace space;
  const auto length = [](double bytes) { return static_cast<Index>(bytes / 2 / sizeof(double)); };
  const Index most = length(working_set_bytes.back());
  const Own own =
      halocline::detail::make_field<double, Kokkos::LayoutRight>(space, "halocline::probe::copy", std::array{2 * most});
  const Numbers<halocline::detail::PinnedSpace> pinned("halocline::probe::pinned", most);
  const Numbers<Kokkos::HostSpace> pageable("halocline::probe::pageable", most);
  return [=](const CostTimer& time) {
    for (const double bytes : working_set_bytes) {
      const Index count = length(bytes);
      const auto time_copy = [&]<class To, class From>(const char* kind, const To& to, const From& from) {
        time(kind, bytes, bytes / 2, [&] {
          Kokkos::deep_copy(space, To(to.data(), count), From(from.data(), count));
          fence(space);
        });
      };
      time_copy(device::to_host_kind, pinned, own);
      time_copy(device::from_host_kind, own, pinned);
      time_copy(device::pageable_kind, own, pageable);
      time(device::copy_kind, bytes, bytes / 2, [&] {
        Kokkos::parallel_for("halocline::probe::copy", Policy(space, 0, count),
                             CopyNumbers{own.data(), own.data() + count});
        fence(space);
      });
    }
  };
}

}  // namespace halocline::drivers
