#pragma once

// A user's program in a few numbers, as docs/app.md describes them.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <halocline/mpi_models/axes.hpp>
#include <halocline/mpi_models/formula.hpp>
#include <halocline/mpi_models/placement.hpp>
#include <halocline/mpi_models/schedule.hpp>

namespace halocline::app {

inline constexpr Index max_steps = 1'000'000'000'000;

struct Collective {
  op::Collective::Kind kind{};
  Formula bytes{};
  bool of_messages = false;  ///< As in op::Collective.
};

/// Messages to ranks that follow no pattern.
struct Scattered {
  Formula peers = 1;
  Formula distance = 1;  ///< In ranks, on average.
  Formula bytes{};
};

/// An exchange, then a pass over the cells, then collectives. Any of them may be absent.
struct Phase {
  std::string name;
  Formula repeat = 1;  ///< Times a step.
  Index every = 1;     ///< Steps from one time to the next.
  bool once = false;   ///< Outside the steps.
  int levels = 1;      ///< Grids, each half as fine as the one before.

  HaloShape halo{.width = 0};
  Index fields = 1;
  Index field_bytes = 8;
  std::map<Axes, Formula> neighbours;  ///< The bytes of a message, by the axes that it crosses.
  std::optional<Scattered> scattered;
  HaloOrder order = HaloOrder::together;
  bool overlaps = false;
  bool polls = false;

  Formula seconds;  ///< Of a rank, on average.
  double seconds_per_cell = 0;
  double streamed_bytes_per_cell = 0;
  Formula imbalance;
  double serial_fraction = 0;
  Index stencil_fields = 0;  ///< That it reads as far off as the halo is wide.

  std::vector<Collective> collectives;
  // Their groups. Without either, all ranks are one:
  Axes along = 0;
  std::optional<Formula> members;  ///< So many consecutive ranks.
};

/// How far a description that was made from recordings can be trusted.
struct Evidence {
  int ranks = 0;  ///< The most that were recorded.
  // Standard deviations of the logarithm, for each doubling from there:
  double computation_error = 0;
  double communication_error = 0;
  std::vector<std::string> doubts;
};

/// A user's program on a grid of ranks.
struct Description {
  std::string name;
  std::string command;
  Index steps = 1;
  bool threaded = true;
  Transport transport = Transport::message;
  Formula waiting;  ///< As in a Schedule, because the ranks take turns.

  // It has cells, or else only proportions:
  std::vector<Index> extents;
  std::vector<double> shape;
  bool first_has_most = true;  ///< Of the blocks, where the proportions leave that open.
  PerAxis<bool> periodic = false;
  std::vector<Index> blocks;  ///< Empty, or for each axis; 0 leaves the choice open.
  bool node_aware = false;
  double bytes_per_cell = 0;
  Formula memory;  ///< Of a rank, beside its cells.

  std::vector<Phase> phases;
  std::optional<Evidence> evidence;

  [[nodiscard]] int dimensions() const { return static_cast<int>(std::max(extents.size(), shape.size())); }
};

/// Without cells, each block is one.
Decomposition decompose(const Description& app, const Placement& placement);
/// Throws InputError if a formula has no proper value.
Schedule make_schedule(const Description& app, const Decomposition& decomposition, int threads);
/// With the rank's cells and their widest ghosts.
double memory_bytes(const Description& app, const Decomposition& decomposition, int rank);

}  // namespace halocline::app
