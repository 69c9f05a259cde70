#pragma once

// A halo step between two ranks, beside another library and hand-written MPI. A cube or square is split along its
// slowest axis, and all contenders work on the same array.
// Every step first rewrites the face, as an application would; that time is included for all.

#include <array>
#include <map>

#include <halocline/comm/halo.hpp>

#include "harness.hpp"
#include "plain_mpi.hpp"

namespace halocline::benchmarks {

template <int Dim>
Grid<Dim> cut_cube(Index side, bool ghosts_past_edges) {
  std::array<Index, Dim> extents{};
  extents.fill(side);
  return {world(), extents, {.blocks = {2, 1, 1}, .ghosts_past_edges = ghosts_past_edges}};
}

/// Over a library, and over MPI.
using PeerGains = std::array<Gains, 2>;

constexpr Index largest_side(int dimensions) { return dimensions == 2 ? 1024 : 256; }

/// `values` are this rank's field. At each size, the fastest of the library's `ways` counts.
template <int Dim>
void race_library(benchmark::State& state, const Grid<Dim>& grid, double* values, const std::string& library,
                  const std::map<std::string, std::function<void()>>& ways, PeerGains& gains) {
  using View = Kokkos::View<typename Grid<Dim>::template DataType<double>, Kokkos::LayoutRight, Kokkos::HostSpace>;
  Kokkos::LayoutRight layout;
  for (int axis = 0; axis < Dim; ++axis) layout.dimension[axis] = grid.padded_block().extent(axis);
  const View field(values, layout);
  Halo halo(grid, field);

  const Index side = state.range(0);
  const Index margin = grid.halo_shape().past_edges ? 1 : 0;
  const auto layer = [&](Index global) {
    return values + (global - grid.padded_block().lo[0]) * static_cast<Index>(field.stride(0)) +
           margin * (Dim == 3 ? side + 3 : 1);
  };
  const Face face{.own = layer(side / 2 - 1 + world().rank()),
                  .ghost = layer(side / 2 - world().rank()),
                  .runs = Dim == 3 ? side : 1,
                  .run_cells = side,
                  .stride = side + 2 * margin};
  PlainMpi plain(face);

  const Stepper stepper(face, world().topology().nodes.size() > 1 ? 20'000 : 1000);
  Contenders contenders{{"halocline", stepper.timed([&] { halo.exchange(field); })},
                        {"isend", stepper.timed([&] { plain.isend(); })},
                        {"persistent", stepper.timed([&] { plain.persistent(); })},
                        {"packed", stepper.timed([&] { plain.packed(); })}};
  for (const auto& [name, way] : ways) contenders.emplace(name, stepper.timed(way));
  const Race race(state, contenders, "halocline");

  double seconds = HUGE_VAL;
  double over_library = HUGE_VAL;
  for (const auto& way : ways) {
    seconds = std::min(seconds, race.seconds(way.first));
    over_library = std::min(over_library, race.gain_over(way.first));
  }
  state.counters[library] = seconds;
  state.counters["mpi"] = std::min({race.seconds("isend"), race.seconds("persistent"), race.seconds("packed")});
  state.counters["over_" + library] = gains[0].add(over_library);
  state.counters["over_mpi"] =
      gains[1].add(std::min({race.gain_over("isend"), race.gain_over("persistent"), race.gain_over("packed")}));
  if (side == largest_side(Dim))
    state.SetLabel(fmt::format("over {}: {}; over MPI: {}", library, gains[0].str(), gains[1].str()));
}

using CubeStep = void (*)(benchmark::State& state, bool ghosts_past_edges, PeerGains& gains);

inline void register_cubes(const std::string& library, CubeStep of_squares, CubeStep of_cubes) {
  if (world().size() != 2) throw InputError("this benchmark takes two ranks");
  static std::array<PeerGains, 4> gains;
  auto* series = gains.begin();
  for (const bool ghosts_past_edges : {false, true}) {
    for (const int dimensions : {2, 3}) {
      const std::string name = fmt::format("{}/{}d/{}", library, dimensions, ghosts_past_edges ? "ghosted" : "plain");
      benchmark::RegisterBenchmark(name.c_str(), dimensions == 2 ? of_squares : of_cubes, ghosts_past_edges,
                                   std::ref(*series++))
          ->RangeMultiplier(2)
          ->Range(32, smoke() ? 32 : largest_side(dimensions))
          ->Iterations(smoke() ? 1 : 61)
          ->UseManualTime()
          ->Unit(benchmark::kMicrosecond);
    }
  }
}

}  // namespace halocline::benchmarks
