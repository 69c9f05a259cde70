#pragma once

// A chain of chunks, as plain values. The run and the schedule both follow them.

#include <optional>
#include <vector>

#include <halocline/kernels/diffusion_pass.hpp>
#include <halocline/mpi_models/balancing.hpp>

namespace halocline::chunks {

/// What a chunk of the paper's patterns sends to each side.
inline constexpr Index signal_floats = 50'000;
inline constexpr Index signal_bytes = signal_floats * Index{sizeof(float)};

/// Fictitious load, which is added to what is measured and takes no time. Its unit is a rank's even share of the
/// chunks.
struct Background {
  /// By period and rank. The last row goes on, and further ranks have none.
  std::vector<std::vector<double>> rows;

  [[nodiscard]] double on(int rank, Index period) const {
    if (rows.empty()) return 0;
    const std::vector<double>& row = rows[std::min<std::size_t>(period, rows.size() - 1)];
    return rank < std::ssize(row) ? row[rank] : 0;
  }
};

/// As in the paper, on the first 16 ranks. Each starts between 0 and 2, and moves by up to 0.2 in a period.
Background random_walk(Index seed, Index periods);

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

/// Some iterations, and the round of balancing that ends them.
struct Period {
  Index iterations = 0;
  double iteration_seconds = 0;
  std::vector<int> rank_of_chunk{};
  std::vector<double> rank_seconds{};  ///< Their loads, with the background.
  PerMechanism<Index> cut{};
  Transfers moved{};
  std::optional<double> round_seconds{};  ///< If measured.
};

}  // namespace halocline::chunks
