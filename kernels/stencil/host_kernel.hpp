#pragma once

// The loops that hold an update. They are compiled with the caller's flags, for the caller's vectors; all that calls
// them is compiled once, in the library.

#include <algorithm>

#include <halocline/kernels/stencil/operands.hpp>

namespace halocline::stencil {

/// From a row of a tile to the next, along y. As a constant it needs no register, and as an odd number of cache lines
/// it spreads the rows over all sets of a cache.
inline constexpr Index ring_pitch_bytes = 83 * 64;

/// Into the cache. The address need not be valid. GCC drops the call of a function that only fetches, unless it is in
/// line from the start.
[[gnu::always_inline]] inline void fetch(const void* address) { __builtin_prefetch(address, 0, 3); }

/// Whether an update reads so few values, and none beyond the nearest cells, that those of a block fit the registers.
inline bool is_light(const Form& form) {
  return form.reads <= 12 && form.to_zyx(form.reach) == form.to_zyx(Point{1, 1, 1});
}

/// Where the values of one field lie, for a row of a tile.
template <class T>
struct RingCursor {
  T* const* planes;  ///< The first of the batch, with those before and after it.
  Index offset;      ///< In each, to the row's first vector.
};

/// One step for one row in each plane of a batch. Lane l of a row's vector j holds cell l * vectors + j, so a cell's
/// neighbours along x are in the vectors beside it. Each result overwrites the first value that it needed, which lies
/// the reach back along every axis; or, if its field has an earlier time level, that level's value twice as far back.
template <class T>
struct TileRows {
  const RingCursor<T>* fields;
  Index vectors;
  Point reach;
  bool light;
  const T* ahead;  ///< A row as long, to be fetched meanwhile.
  // For an update that takes the cell:
  const int* z_indices;
  int y_index;
  const int* x_indices;  ///< In the layout of a row.
  Index step;
};

/// One step for a box, from array to array. All have the same strides. The earlier time level of a field is not
/// written, and its array may take the field's result.
template <class T>
struct SweepRows {
  std::span<const Operand<T>> fields;
  Box box;
  Point reach;
  bool streams;  ///< The fields are too large for the caches.
  Point extents;
  Index step;
};

template <class T>
class HostKernel {
 public:
  /// The cells of a tile that it holds in registers at once.
  struct Registers {
    int lanes;
    int vectors;  ///< A row has a multiple of so many.
    int planes;

    /// Cells move a whole vector at a time, so this many are touched beyond a row of `count` vectors.
    [[nodiscard]] Index overhang(Index count) const { return std::max<Index>(lanes - count, 0); }
  };

  virtual ~HostKernel() = default;

  [[nodiscard]] virtual Registers registers() const = 0;
  [[nodiscard]] virtual bool takes_cell() const = 0;

  virtual void sweep(const SweepRows<T>& rows) const = 0;
  /// Also continues each result's row by twice the reach.
  virtual void update(const TileRows<T>& rows) const = 0;
  /// Brings `vectors * lanes` cells into a tile's layout, and continues the row by `more` vectors. It also reads the
  /// overhang.
  virtual void interleave(const T* cells, Index vectors, Index more, T* row) const = 0;
  /// Takes the first `wanted` cells back. `spare` has room for a row and its overhang.
  virtual void deinterleave(const T* row, Index vectors, Index wanted, T* cells, T* spare) const = 0;
};

}  // namespace halocline::stencil
