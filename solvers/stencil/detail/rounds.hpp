#pragma once

// One rank's part in a job, as plain values. The run and the schedule both follow them.

#include <vector>

#include <halocline/mpi_models/halo_geometry.hpp>
#include <halocline/solvers/stencil_costs.hpp>

namespace halocline::stencil {

/// One exchange and the steps that its ghosts allow, `count` times over. All boxes are in global indices.
///
/// Each stage takes a box from one copy of the fields to the other; the boxes shrink to the rank's block as the ghosts
/// go stale.
struct Round {
  Index count = 0;
  int steps = 0;
  std::vector<Pass> stages;
  /// The first stage, cut in two: what can be done during the exchange, and the rest.
  Pass interior;
  std::vector<Pass> boundary;
};

/// The full rounds, and then a shorter one if steps are left.
std::vector<Round> plan_rounds(const Job& job, const Decomposition& decomposition, int rank, int depth);

/// Otherwise every step is a sweep.
inline bool uses_tiles(const Job& job, int depth) { return !job.on_device && job.blocking.steps > 1 && depth > 1; }

/// Whether any block has ghosts along the axis that an exchange fills.
inline bool exchanges_along(const Decomposition& decomposition, int axis) {
  return decomposition.periodic(axis) || decomposition.filled_blocks(axis) > 1;
}
bool exchanges(const Form& form, const Decomposition& decomposition);

/// The grid, continued without end where it wraps.
Box endless_domain(const Decomposition& decomposition);

/// The ghosts that `depth` steps need from other blocks.
HaloShape halo_shape(const Form& form, int depth);

/// Those of its layers that an exchange fills.
Point exchanged_layers(const Form& form, const Decomposition& decomposition, int depth);

/// Whether a field goes in each exchange.
inline bool travels(const FieldUse& field, int depth) {
  return field.role != Role::constant && (field.spread || depth > 1);
}
Index travelling_bytes(const Form& form, int depth);

/// Where the two copies of a changing field lie.
enum class Storage : std::uint8_t {
  whole,     ///< One is the caller's, ghosts and all.
  borrowed,  ///< One is the caller's cells. Its ghosts are in the other copy, to which it lends its rim for an
             ///< exchange.
  apart,     ///< Both are the library's own, and the caller's cells are copied in and out.
};

Storage storage_for(const Job& job, const Decomposition& decomposition, int depth);

/// The bytes that all ranks need together.
double total_memory_bytes(const Job& job, const Decomposition& decomposition, int depth);

}  // namespace halocline::stencil
