#pragma once

#include <halocline/mpi_models/chain.hpp>
#include <halocline/mpi_models/shares.hpp>

namespace halocline::products {

/// Of C = A B, where A is `rows` x `depth` and B is `depth` x `columns`.
struct Shape {
  Index rows = 0;
  Index depth = 0;
  Index columns = 0;
  bool on_device = false;  ///< Its costs are a DeviceMultiplier's on a GPU.

  [[nodiscard]] double multiply_adds() const {
    return static_cast<double>(rows) * static_cast<double>(depth) * static_cast<double>(columns);
  }
  [[nodiscard]] Index line_bytes() const { return depth * Index{sizeof(double)}; }
  /// The rows of A.
  [[nodiscard]] Shares blocks(int ranks) const { return {rows, line_bytes(), ranks}; }
  /// A number for each of them.
  [[nodiscard]] Shares numbers(int ranks) const { return {rows, sizeof(double), ranks}; }
  /// Rank 0 holds all rows, and each other its block.
  [[nodiscard]] Index held_rows(int rank, int ranks) const { return rank == 0 ? rows : blocks(ranks).count(rank); }
};

/// The choices that change the time but not the result.
struct Tuning {
  Index panel = 1;  ///< Columns of B.
  Transport transport = Transport::window;

  [[nodiscard]] PanelStream stream(const Shape& shape) const {
    return {shape.columns * shape.line_bytes(), panel * shape.line_bytes()};
  }
  [[nodiscard]] Chain chain(const Placement& placement) const {
    return {placement, [&](int) { return transport == Transport::window; }};
  }
};

}  // namespace halocline::products
