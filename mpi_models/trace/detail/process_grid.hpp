#pragma once

// The grid in which a recorded program arranges its ranks, and the rule by which it chooses one.

#include <halocline/mpi_models/axes.hpp>
#include <halocline/mpi_models/trace/recording.hpp>

namespace halocline::trace {

/// How two ranks of a grid lie to each other.
struct Relation {
  Axes axes = 0;  ///< Along which they differ.
  bool near = true;
};

Relation relation_of(const Decomposition& grid, int a, int b);

/// How many messages an exchange across these axes has, on all ranks.
double links_across(Axes axes, const Decomposition& grid);

/// The axes along which these ranks fill a line or a plane; 0 if they do not.
Axes axes_filled(const Decomposition& grid, std::span<const int> ranks);

struct GridRule {
  std::vector<double> shape;
  bool first_has_most = true;
  PerAxis<bool> periodic = false;

  std::vector<Decomposition> grids{};  ///< Of each recording.
  bool holds = true;                   ///< The rule gives all of those.
  std::vector<std::string> doubts{};   ///< What the recordings leave open,
  int record_next = 0;                 ///< and the ranks that would settle it.
};

GridRule find_grid(std::span<const Recording* const> recordings);

}  // namespace halocline::trace
