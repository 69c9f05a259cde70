#pragma once

// What a Stencil keeps from call to call, whatever the fields' types.

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <halocline/comm/communicator.hpp>
#include <halocline/kernels/stencil/footprint.hpp>
#include <halocline/solvers/stencil_options.hpp>

namespace halocline::stencil {

/// A cell of the field that gets the update's `result`-th value.
struct Site {
  Point cell;
  int result = 0;
};

struct Source {
  Site site;
  std::shared_ptr<const std::function<double(Index source, Index step)>> amplitude;
  Index number = 0;  ///< Among those that share the function.
};

/// Memory for the fields' second copies, which hold nothing from one call to the next.
struct Buffer {
  std::shared_ptr<void> memory;
  std::size_t bytes = 0;
};

struct Setting {
  /// Throws InputError for a staggered grid, and for options out of range.
  Setting(Communicator communicator, Decomposition blocks, const HaloShape& ghosts, StencilOptions chosen);

  /// Throws InputError, with the offset, if one lies beyond the grid's halo or is of an earlier time level.
  void check_reads(const Form& form, std::span<const Read> reads, bool takes_cell) const;
  /// Throws InputError for a cell that the grid lacks. `what` is as in "source".
  [[nodiscard]] Site site_of(const char* what, Index number, std::span<const Index> cell, int result) const;

  void add_receiver(const Site& site);
  /// Collective. A row for each step since the last call, and a column for each receiver.
  std::vector<double> take_samples();

  Communicator world;
  Decomposition decomposition;
  HaloShape shape;
  StencilOptions options;

  Index step = 0;
  std::vector<Source> sources;
  std::vector<Site> receivers;
  Index revision = 0;  ///< Of those two lists.
  Index sampled_steps = 0;
  std::vector<double> samples;  ///< Of the rank's own receivers, step after step.
  std::vector<Buffer> buffers;
};

/// Whether `box` has the cell.
inline bool holds(const Box& box, const Point& cell) {
  return !intersect(box, {cell, {cell[0] + 1, cell[1] + 1, cell[2] + 1}}).empty();
}

}  // namespace halocline::stencil
