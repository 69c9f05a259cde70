#pragma once

// A user's program in a few numbers, as docs/app.md describes them.

#include <string>
#include <vector>

#include <halocline/mpi_models/placement.hpp>
#include <halocline/mpi_models/schedule.hpp>

namespace halocline::app {

inline constexpr Index max_steps = 1'000'000'000'000;

/// An exchange, then a pass over the cells, then collectives. Any of them may be absent.
struct Phase {
  Index repeat = 1;  ///< Times a step.
  Index every = 1;   ///< Steps from one time to the next.

  HaloShape halo{.width = 0};
  HaloOrder order = HaloOrder::together;
  Index fields = 1;
  Index field_bytes = 8;
  bool overlaps = false;
  bool polls = false;

  double seconds_per_cell = 0;
  double streamed_bytes_per_cell = 0;
  double serial_fraction = 0;
  Index stencil_fields = 0;  ///< That it reads as far off as the halo is wide.

  std::vector<op::Collective> collectives;  ///< Without their group.
};

/// A user's program on a structured grid.
struct Description {
  std::string name;
  std::string command;
  Index steps = 1;
  bool threaded = true;
  Transport transport = Transport::message;

  std::vector<Index> extents;
  PerAxis<bool> periodic = false;
  std::vector<Index> blocks;  ///< Empty, or for each axis; 0 leaves the choice open.
  bool node_aware = false;
  double bytes_per_cell = 0;

  std::vector<Phase> phases;
};

Decomposition decompose(const Description& app, const Placement& placement);
Schedule make_schedule(const Description& app, const Decomposition& decomposition, int threads);
/// For the rank's cells and their widest ghosts.
double memory_bytes(const Description& app, const Decomposition& decomposition, int rank);

}  // namespace halocline::app
