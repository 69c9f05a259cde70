#pragma once

#include <optional>
#include <vector>

#include <halocline/mpi_models/block_placement.hpp>
#include <halocline/mpi_models/machine.hpp>

namespace halocline::heat {

/// u += rate * (the sum of its 2 d neighbours - 2 d u), on a grid of d = 2 or 3 dimensions. Cells beyond an edge are 0.
struct Problem {
  std::vector<Index> extents;
  Index steps = 100;
  double rate = 0.1;
  bool periodic = false;
  PerAxis<Index> blocks = 0;
  bool phased = false;
  std::optional<int> depth;  ///< Steps between exchanges; empty for auto.
  Transport transport = Transport::automatic;
  bool on_device = false;  ///< Its costs are a PortableSolver's on a GPU.

  [[nodiscard]] int dimensions() const { return static_cast<int>(extents.size()); }
  [[nodiscard]] Decomposition decompose(const Placement& placement) const {
    const auto ranks = static_cast<int>(placement.size());
    return place_blocks(Decomposition::alternatives(extents, ranks, periodic, blocks, {}), placement);
  }
};

/// The choices that change the time but not the result.
struct Tuning {
  int depth = 1;
  Transport transport = Transport::automatic;
  const Machine* machine = nullptr;  ///< By which Transport::automatic chooses.
};

}  // namespace halocline::heat
