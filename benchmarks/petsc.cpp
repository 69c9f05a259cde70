// A halo step between two ranks, beside PETSc's DMLocalToLocal in place and beside hand-written MPI. A cube or square
// is split along its slowest axis, and all contenders work on the same array, a local vector of PETSc's.
// Every step first rewrites the face, as an application would; that time is included for all.

#include <array>

#include <fmt/format.h>
#include <petscdmda.h>

#include <halocline/comm/halo.hpp>

#include "harness.hpp"
#include "plain_mpi.hpp"

namespace halocline::benchmarks {
namespace {

void check(PetscErrorCode code) {
  if (code != 0) throw Error(fmt::format("PETSc failed with code {}", static_cast<int>(code)));
}

/// A star stencil of width 1 on two ranks. PETSc's last axis is the slowest.
class Dmda {
 public:
  Dmda(int dimensions, PetscInt side, DMBoundaryType edge, const char* transport) {
    check(PetscOptionsSetValue(nullptr, "-sf_type", transport));
    check(dimensions == 2 ? DMDACreate2d(PETSC_COMM_WORLD, edge, edge, DMDA_STENCIL_STAR, side, side, 1, 2, 1, 1,
                                         nullptr, nullptr, &dm_)
                          : DMDACreate3d(PETSC_COMM_WORLD, edge, edge, edge, DMDA_STENCIL_STAR, side, side, side, 1, 1,
                                         2, 1, 1, nullptr, nullptr, nullptr, &dm_));
    check(DMSetUp(dm_));
  }
  Dmda(const Dmda&) = delete;
  Dmda& operator=(const Dmda&) = delete;
  ~Dmda() { DMDestroy(&dm_); }

  [[nodiscard]] DM get() const { return dm_; }

  void exchange(Vec local) const {
    check(DMLocalToLocalBegin(dm_, local, INSERT_VALUES, local));
    check(DMLocalToLocalEnd(dm_, local, INSERT_VALUES, local));
  }

 private:
  DM dm_ = nullptr;
};

template <int Dim>
auto view_over(double* data, const Grid<Dim>& grid) {
  using View = Kokkos::View<typename Grid<Dim>::template DataType<double>, Kokkos::LayoutRight, Kokkos::HostSpace>;
  const Point extents = grid.padded_block().extents();
  if constexpr (Dim == 2) {
    return View(data, extents[0], extents[1]);
  } else {
    return View(data, extents[0], extents[1], extents[2]);
  }
}

template <int Dim>
void halo_step(benchmark::State& state, bool ghosts_past_edges, std::array<Gains, 2>& gains) {
  const Index side = state.range(0);
  const DMBoundaryType edge = ghosts_past_edges ? DM_BOUNDARY_GHOSTED : DM_BOUNDARY_NONE;
  const Dmda basic(Dim, static_cast<PetscInt>(side), edge, "basic");
  const Dmda neighbor(Dim, static_cast<PetscInt>(side), edge, "neighbor");
  Vec local = nullptr;
  double* data = nullptr;
  check(DMCreateLocalVector(basic.get(), &local));
  check(VecGetArray(local, &data));
  double* const values = data;
  check(VecRestoreArray(local, &data));

  std::array<Index, Dim> extents{};
  extents.fill(side);
  const Grid<Dim> grid(world(), extents, {.blocks = {2, 1, 1}, .ghosts_past_edges = ghosts_past_edges});
  const auto field = view_over(values, grid);
  Halo halo(grid, field);

  const Index margin = ghosts_past_edges ? 1 : 0;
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
  const Race race(state,
                  {{"halocline", stepper.timed([&] { halo.exchange(field); })},
                   {"petsc", stepper.timed([&] { basic.exchange(local); })},
                   {"petsc_neighbor", stepper.timed([&] { neighbor.exchange(local); })},
                   {"isend", stepper.timed([&] { plain.isend(); })},
                   {"persistent", stepper.timed([&] { plain.persistent(); })},
                   {"packed", stepper.timed([&] { plain.packed(); })}},
                  "halocline");
  check(VecDestroy(&local));

  const double over_petsc = std::min(race.gain_over("petsc"), race.gain_over("petsc_neighbor"));
  const double over_mpi = std::min({race.gain_over("isend"), race.gain_over("persistent"), race.gain_over("packed")});
  state.counters["petsc"] = std::min(race.seconds("petsc"), race.seconds("petsc_neighbor"));
  state.counters["mpi"] = std::min({race.seconds("isend"), race.seconds("persistent"), race.seconds("packed")});
  state.counters["over_petsc"] = gains[0].add(over_petsc);
  state.counters["over_mpi"] = gains[1].add(over_mpi);
  if (side == (Dim == 2 ? 1024 : 256))
    state.SetLabel(fmt::format("over PETSc: {}; over MPI: {}", gains[0].str(), gains[1].str()));
}

}  // namespace

void register_benchmarks() {
  if (world().size() != 2) throw InputError("this benchmark takes two ranks");
  check(PetscInitializeNoArguments());
  at_end([] { check(PetscFinalize()); });
  static std::array<std::array<Gains, 2>, 4> gains;
  auto* series = gains.begin();
  for (const bool ghosts_past_edges : {false, true}) {
    for (const int dimensions : {2, 3}) {
      const std::string name = fmt::format("petsc/{}d/{}", dimensions, ghosts_past_edges ? "ghosted" : "plain");
      benchmark::RegisterBenchmark(name.c_str(), dimensions == 2 ? halo_step<2> : halo_step<3>, ghosts_past_edges,
                                   std::ref(*series++))
          ->RangeMultiplier(2)
          ->Range(32, smoke()           ? 32
                      : dimensions == 2 ? 1024
                                        : 256)
          ->Iterations(smoke() ? 1 : 61)
          ->UseManualTime()
          ->Unit(benchmark::kMicrosecond);
    }
  }
}

}  // namespace halocline::benchmarks
