#pragma once

// A chain of chunks, as plain values. The run and the schedule both follow them.

#include <vector>

#include <halocline/kernels/diffusion_pass.hpp>
#include <halocline/mpi_models/balancing.hpp>

#include "background.hpp"

namespace halocline::drivers::balance {

/// What a chunk of the paper's patterns sends to each side.
inline constexpr Index signal_floats = 50'000;
inline constexpr Index signal_bytes = signal_floats * Index{sizeof(float)};

struct Problem {
  Index chunks = 0;
  Index iterations = 0;
  Index rounds = 5;
  Index seed = 0;
  BalancePolicy policy = BalancePolicy::ordered;
  Transport transport = Transport::automatic;
  Background background;
  bool nominal_loads = false;
  bool tests_gains = true;

  int exchanges = 1;  ///< In an iteration.
  // For heat:
  std::vector<Index> extents;
  Index steps = 0;
  Index depth = 1;  ///< Steps in an iteration, but for the last.

  [[nodiscard]] bool is_heat() const { return !extents.empty(); }
  [[nodiscard]] int dimensions() const { return static_cast<int>(extents.size()); }
  [[nodiscard]] Box domain() const { return {.hi = {extents[0], extents[1], dimensions() > 2 ? extents[2] : 1}}; }
  [[nodiscard]] Index row_bytes() const { return domain().cells() / extents[0] * Index{sizeof(double)}; }

  [[nodiscard]] Box slab(Index chunk) const {
    Box box = domain();
    box.lo[0] = even_cut(extents[0], chunks, chunk);
    box.hi[0] = even_cut(extents[0], chunks, chunk + 1);
    return box;
  }
  [[nodiscard]] DiffusionPass pass(Index chunk, Index iteration) const {
    return {slab(chunk), domain(), static_cast<int>(std::min(depth, steps - iteration * depth))};
  }

  [[nodiscard]] Index halo_bytes() const { return is_heat() ? depth * row_bytes() : signal_bytes; }
  [[nodiscard]] Index chunk_bytes(Index chunk) const {
    return is_heat() ? slab(chunk).extent(0) * row_bytes() : signal_bytes;
  }
  [[nodiscard]] double memory_bytes(Index chunk) const {
    return (is_heat() ? 2 : 1) * static_cast<double>(chunk_bytes(chunk) + 2 * halo_bytes());
  }
  [[nodiscard]] std::vector<Index> peers(Index chunk) const {
    std::vector<Index> both{chunk - 1, chunk + 1};
    std::erase_if(both, [this](Index peer) { return peer < 0 || peer == chunks; });
    return both;
  }

  /// The rounds divide the iterations into one period more than there are of them.
  [[nodiscard]] Index first_iteration(Index period) const { return even_cut(iterations, rounds + 1, period); }
  [[nodiscard]] Index iterations_in(Index period) const {
    return first_iteration(period + 1) - first_iteration(period);
  }
};

}  // namespace halocline::drivers::balance
