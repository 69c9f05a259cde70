#pragma once

#include <halocline/kernels/stencil/operands.hpp>

#include "rounds.hpp"
#include "setting.hpp"

namespace halocline::stencil {

/// How a job's fields lie in memory. It is the same on every rank.
struct Arrangement {
  Storage storage = Storage::whole;
  bool tiled = false;
  bool keeps_ghosts = false;  ///< Some wall that the update reads has no condition.
  int depth = 1;
  HaloShape shape;  ///< Of the library's arrays, and of the exchanges.
};

Arrangement arrange(const Setting& setting, const Job& job, int depth, bool keeps_ghosts);

/// The steps for which the caller's grid has ghosts, on both sides.
int held_depth(const Setting& setting, const Form& form);

/// The same blocks, on a grid that has the walls' ghosts as cells of the blocks beside them.
Decomposition with_wall_ghosts(const Decomposition& decomposition, const Point& reach);

/// Whether the field has a wall, within the update's reach, whose rule is such.
template <class T, class Predicate>
bool any_wall(const Form& form, const Decomposition& decomposition, const Walls<T>& walls, const Predicate& such) {
  for (int axis = 0; axis < form.dimensions; ++axis) {
    if (decomposition.periodic(axis) || form.reach[axis] == 0) continue;
    if (std::ranges::any_of(walls.rules[memory_axis(axis, form.dimensions, form.first_axis_fastest)], such))
      return true;
  }
  return false;
}

inline bool is_kept(const WallRule& rule) { return rule.kind == WallRule::Kind::kept; }

}  // namespace halocline::stencil
