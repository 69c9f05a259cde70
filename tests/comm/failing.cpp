// A job whose last rank fails in the way that the first argument names, while the others wait for its halo.

#include <cstdio>
#include <stdexcept>
#include <string_view>
#include <thread>

#include <halocline/comm/halo.hpp>
#include <halocline/comm/runtime.hpp>

namespace {

int run(const halocline::Communicator& world, std::string_view how, std::string_view plans) {
  const halocline::Grid<1> grid(world, {how == "everywhere" ? 0 : 100});
  const auto u = grid.make_field<double>("u");
  halocline::Halo halo(
      grid, u,
      {.transport = plans == "by-message" ? halocline::Transport::message : halocline::Transport::window,
       .order = plans == "in-shifts" ? halocline::HaloOrder::shifts : halocline::HaloOrder::together});
  const halocline::Halo destroyed_first(grid, u);
  for (int step = 0; step < 10; ++step) {
    if (step == 3 && world.rank() == world.size() - 1) {
      if (how == "return") return 1;
      if (how == "fail") halocline::Runtime::fail("negative density", 7);
      if (how == "thread") std::thread([] { throw std::runtime_error("negative density"); }).join();
      if (how == "input") throw halocline::InputError("negative density");
      throw std::runtime_error("negative density");
    }
    halo.accumulate(halocline::Reduction::sum, u);
  }
  return 0;
}

/// Rank 1 leaves while rank 0 sends it a face in place, too long for MPI to have copied.
int outlive_send(const halocline::Communicator& world) {
  const halocline::Grid<2> grid(world, {2, 1 << 20}, {.halo_width = {1, 0}, .blocks = {2, 1}});
  const auto u = grid.make_field<double>("u");
  try {
    halocline::Halo halo(grid, u, {.transport = halocline::Transport::message});
    if (world.rank() == 0) halo.start(u).finish();
  } catch (const halocline::Error&) {
    std::fprintf(stderr, "the field has %d owners\n", u.use_count());
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  const halocline::Runtime runtime(argc, argv);
  const std::string_view how = argv[1];
  const std::string_view plans = argc > 2 ? argv[2] : "";
  if (how == "outlive") return outlive_send(runtime.world());
  if (how != "catch") return run(runtime.world(), how, plans);
  try {
    return run(runtime.world(), how, plans);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "caught: %s\n", error.what());
    return 1;
  }
}
