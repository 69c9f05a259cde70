// A halo step between two ranks from C and from Fortran, beside the same step from C++. The loops of the first two are
// in languages/, and are compiled as a user's would be. Every step first rewrites the face, as in halo.cpp.

#include <halocline/comm/halo.hpp>

#include "harness.hpp"

extern "C" {
void plan_in_c(long rows, long columns, int axis, double* u);
void steps_in_c(long steps, double* face, long cells, long stride);
void free_in_c();
void plan_in_fortran(long rows, long columns, int axis, double* u);
void steps_in_fortran(long steps, double* face, long cells, long stride);
void free_in_fortran();
void rewrite(double* face, long cells, long stride, long step);
}

namespace halocline::benchmarks {
namespace {

constexpr Index depth = 16;
constexpr std::int64_t longest_face_bytes = 256 << 10;

/// A plan's speed depends on where its window happens to lie, by more than the languages differ. So each turn has new
/// ones.
void step_in_each(benchmark::State& state, int axis, std::array<Gains, 2>& gains) {
  const Index cells = state.range(0) / 8;
  std::array extents{cells, cells};
  extents[axis] = 2 * depth;
  const Grid<2> grid(world(), extents, {.blocks = {axis == 0 ? 2 : 1, axis == 0 ? 1 : 2}});
  const auto u = grid.make_field<double>("halocline::benchmark::field");
  const Index line = world().rank() == 0 ? depth : 1;
  double* const face = axis == 0 ? &u(line, 1) : &u(1, line);
  const Index stride = axis == 0 ? 1 : u.extent_int(1);
  const Index steps = smoke() ? 2 : std::clamp<Index>(200'000 / cells, 50, 5000);

  const auto timed = [&](const auto& take_steps) {
    take_steps(steps / 5, face, cells, stride);
    world().barrier();
    const Stopwatch watch;
    take_steps(steps, face, cells, stride);
    return watch.seconds() / static_cast<double>(steps);
  };
  const auto in = [&](auto plan, auto take_steps, auto release) {
    return [=, &timed] {
      plan(extents[0], extents[1], axis, u.data());
      const double seconds = timed(take_steps);
      release();
      return seconds;
    };
  };
  const auto in_cpp = [&] {
    Halo halo(grid, u);
    return timed([&](Index count, double*, Index, Index) {
      for (Index step = 0; step < count; ++step) {
        rewrite(face, cells, stride, step);
        halo.exchange(u);
      }
    });
  };
  const Race race(state,
                  {{"c++", in_cpp},
                   {"c", in(plan_in_c, steps_in_c, free_in_c)},
                   {"fortran", in(plan_in_fortran, steps_in_fortran, free_in_fortran)}},
                  "c++");
  state.counters["c"] = gains[0].add(race.gain_over("c"));
  state.counters["fortran"] = gains[1].add(race.gain_over("fortran"));
  if (state.range(0) == longest_face_bytes)
    state.SetLabel(fmt::format("time over C++'s: C {}; Fortran {}", gains[0].str(), gains[1].str()));
}

}  // namespace

void register_benchmarks() {
  if (world().size() != 2) throw InputError("this benchmark takes two ranks");
  static std::array<std::array<Gains, 2>, 2> gains;
  for (const int axis : {0, 1}) {
    benchmark::RegisterBenchmark(axis == 0 ? "languages/contiguous" : "languages/strided", step_in_each, axis,
                                 std::ref(gains[axis]))
        ->RangeMultiplier(8)
        ->Range(8, longest_face_bytes)
        ->Iterations(smoke() ? 1 : 301)
        ->UseManualTime()
        ->Unit(benchmark::kNanosecond);
  }
}

}  // namespace halocline::benchmarks
