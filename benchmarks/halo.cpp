// A halo step between two ranks, by each transport, beside hand-written MPI that sends from the field in place.
// Every step first rewrites the face, as an application would; that time is included for all.

#include <array>

#include <halocline/comm/halo.hpp>

#include "harness.hpp"
#include "plain_mpi.hpp"

namespace halocline::benchmarks {
namespace {

constexpr Index block_depth = 16;
constexpr std::int64_t max_face_bytes = 256 << 10;

using Field = Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace>;

/// A row, or a column.
Face face_of(const Field& field, int axis) {
  const auto line = [&](Index index) { return axis == 0 ? &field(index, 1) : &field(1, index); };
  const Index cells = field.extent_int(1 - axis) - 2;
  return {.own = line(world().rank() == 0 ? block_depth : 1),
          .ghost = line(world().rank() == 0 ? block_depth + 1 : 0),
          .runs = axis == 0 ? 1 : cells,
          .run_cells = axis == 0 ? cells : 1,
          .stride = static_cast<Index>(field.stride(0))};
}

void halo_step(benchmark::State& state, int axis, Gains& gains) {
  const std::int64_t bytes = state.range(0);
  std::array<Index, 2> extents{bytes / 8, bytes / 8};
  extents[axis] = 2 * block_depth;
  const Grid<2> grid(world(), extents, {.blocks = {axis == 0 ? 2 : 1, axis == 0 ? 1 : 2}});
  const Field field = grid.make_field<double>("halocline::benchmark::field");
  Halo window(grid, field);
  Halo message(grid, field, {.transport = Transport::message});
  const Face face = face_of(field, axis);
  PlainMpi plain(face);

  const Stepper stepper(face, 1000);
  const Race race(state,
                  {{"window", stepper.timed([&] { window.start(field).finish(); })},
                   {"message", stepper.timed([&] { message.start(field).finish(); })},
                   {"isend", stepper.timed([&] { plain.isend(); })},
                   {"persistent", stepper.timed([&] { plain.persistent(); })}},
                  "window");

  for (const char* name : {"window", "message", "isend", "persistent"}) state.counters[name] = race.seconds(name);
  state.counters["gain"] = gains.add(std::min(race.gain_over("isend"), race.gain_over("persistent")));
  if (bytes == max_face_bytes) state.SetLabel("gain over all sizes: " + gains.str());
}

}  // namespace

void register_benchmarks() {
  if (world().size() != 2) throw InputError("this benchmark takes two ranks");
  static std::array<Gains, 2> gains;
  for (const int axis : {0, 1}) {
    benchmark::RegisterBenchmark(axis == 0 ? "halo/contiguous" : "halo/strided", halo_step, axis, std::ref(gains[axis]))
        ->RangeMultiplier(2)
        ->Range(8, max_face_bytes)
        ->Iterations(smoke() ? 1 : 41)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  }
}

}  // namespace halocline::benchmarks
