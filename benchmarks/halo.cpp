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

/// The hardware's limit for a step: the cache lines of a packed face go from core to core, and nothing is copied but
/// its two ends.
class BareLines {
 public:
  explicit BareLines(const Face& face) : exchange_(world(), {channel_for(face)}) {}

  void exchange() {
    exchange_.start();
    exchange_.finish();
  }

 private:
  static Channel channel_for(const Face& face) {
    constexpr Index line_cells = 64 / sizeof(double);
    const Index cells = face.cells();
    const Index last = (face.runs - 1) * face.stride + face.run_cells - 1;
    const auto write = [=](std::span<std::byte> bytes) {
      auto* const packed = reinterpret_cast<double*>(bytes.data());
      for (Index cell = 0; cell < cells; cell += line_cells) packed[cell] = face.own[0];
      packed[cells - 1] = face.own[last];
    };
    const auto read = [=](std::span<const std::byte> bytes) {
      const volatile auto* const packed = reinterpret_cast<const double*>(bytes.data());
      for (Index cell = 0; cell < cells; cell += line_cells) face.ghost[0] = packed[cell];
      face.ghost[last] = packed[cells - 1];
    };
    const std::size_t bytes = cells * sizeof(double);
    return {.peer = 1 - world().rank(), .send_bytes = bytes, .receive_bytes = bytes, .pack = write, .unpack = read};
  }

  Exchange exchange_;
};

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
  BareLines bare(face);

  const Stepper stepper(face, 1000);
  const Race race(state,
                  {{"window", stepper.timed([&] { window.start(field).finish(); })},
                   {"message", stepper.timed([&] { message.start(field).finish(); })},
                   {"bare", stepper.timed([&] { bare.exchange(); })},
                   {"isend", stepper.timed([&] { plain.isend(); })},
                   {"persistent", stepper.timed([&] { plain.persistent(); })}},
                  "window");

  for (const char* name : {"window", "message", "isend", "persistent"}) state.counters[name] = race.seconds(name);
  state.counters["gain"] = gains.add(std::min(race.gain_over("isend"), race.gain_over("persistent")));
  state.counters["of_limit"] = race.gain_over("bare");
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
