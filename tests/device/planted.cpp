// A halo step on the pretend device, with the mistake that the first argument names. Without one it exits with 0.

#include <string_view>

#include <halocline/comm/halo.hpp>
#include <halocline/comm/runtime.hpp>

#include "support/pretend_device.hpp"

int main(int argc, char** argv) {
  using halocline::DeviceBuffers, halocline::Index, halocline::test::Pretend;
  const halocline::Runtime runtime(argc, argv);
  const std::string_view mistake = argv[1];
  const Pretend space = Pretend::fresh();
  const halocline::Grid<1> grid(runtime.world(), {8}, {.periodic = true});
  const auto u = grid.make_field<int>("u", space);
  halocline::Halo halo(space, grid, u,
                       {.device_buffers = mistake == "mpi-reads" ? DeviceBuffers::to_mpi : DeviceBuffers::automatic});
  space.fence();

  const Pretend writer = mistake == "other-instance" ? Pretend::fresh() : space;
  Kokkos::parallel_for("write", grid.owned(writer), [=](Index i) { u(i) = 7; });
  halo.exchange(u);
  if (mistake == "host-reads") return u(0) == 7 ? 0 : 1;

  int ghost = 0;
  Kokkos::deep_copy(space, Kokkos::View<int*, Kokkos::HostSpace>(&ghost, 1), decltype(u)(u.data(), 1));
  if (mistake != "no-fence") space.fence();
  const int seen = ghost;
  space.fence();
  return seen == 7 ? 0 : 1;
}
