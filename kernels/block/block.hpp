#pragma once

// Operations on a rank's block of a distributed field, whose results do not depend on how the field is distributed.

#include <cstdint>
#include <limits>

#include <Kokkos_Core.hpp>

#include <halocline/kernels/checksum.hpp>
#include <halocline/kernels/field.hpp>
#include <halocline/mpi_models/box.hpp>

namespace halocline {

/// Some cells of a global array, as they lie in a rank's field.
template <int Dim>
struct Block {
  Field<Dim> field;
  Point origin;  ///< The global index of the field's first element.
  Box cells;     ///< In global indices.
  Point global_extents;
};

/// Gives each cell a value in [0, 1) that depends only on its global index and `seed`.
template <class ExecutionSpace, int Dim>
void fill_with_noise(const ExecutionSpace& space, std::uint64_t seed, const Block<Dim>& block);

struct BlockSummary {
  /// The sum, modulo 2^64, of a hash of each value's bits and global index. Blocks' checksums add up likewise.
  std::uint64_t checksum = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  /// The global index, in C order, of the first value that is infinite or not a number.
  Index first_not_finite = std::numeric_limits<Index>::max();
};

template <class ExecutionSpace, int Dim>
BlockSummary summarize(const ExecutionSpace& space, const Block<Dim>& block);

}  // namespace halocline
