// The cut cube beside PETSc's DMLocalToLocal in place, over two of its transports. The array is a local vector of
// PETSc's. The cases named `plain` are its best, with no ghosts past the edges.

#include <fmt/format.h>
#include <petscdmda.h>

#include "cut_cube.hpp"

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
void halo_step(benchmark::State& state, bool ghosts_past_edges, PeerGains& gains) {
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

  race_library(state, cut_cube<Dim>(side, ghosts_past_edges), values, "petsc",
               {{"basic", [&] { basic.exchange(local); }}, {"neighbor", [&] { neighbor.exchange(local); }}}, gains);
  check(VecDestroy(&local));
}

}  // namespace

void register_benchmarks() {
  check(PetscInitializeNoArguments());
  at_end([] { check(PetscFinalize()); });
  register_cubes("petsc", halo_step<2>, halo_step<3>);
}

}  // namespace halocline::benchmarks
