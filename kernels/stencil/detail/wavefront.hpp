#pragma once

#include <cstdlib>
#include <functional>
#include <memory>
#include <vector>

#include <halocline/kernels/stencil/host_kernel.hpp>

#include "fetcher.hpp"
#include "ring_wall.hpp"

namespace halocline::stencil {

/// Takes one tile at a time through the steps of a pass, while it reads and writes the fields once.
///
/// The tile is cut into bricks of a few planes and rows. A brick is loaded into the rings, taken through every step,
/// and stored. Each step trails the one before it by the reach, along z and y, so it needs only what this brick and the
/// earlier ones have left in the rings.
template <class T>
class alignas(128) Wavefront {  // since each thread writes to its own at every row
 public:
  struct Job {
    const Form& form;
    const HostKernel<T>& kernel;
    const Pass& pass;
    const Operands<T>& operands;
  };

  /// It allocates only for a tile that needs more room than any before it.
  void prepare(const Job& job, const Box& tile);
  /// Calls `report(updates)` after each brick.
  void run(const std::function<void(Index)>& report);

 private:
  /// The tile after some of the steps.
  struct Level {
    Box computed;                                    ///< The cells that the later steps need.
    std::vector<std::pair<int, RingWall<T>>> walls;  ///< The ghosts that they need, with their fields, in order.
  };

  /// A field at some level is `level` of `ring`.
  struct Home {
    const Ring<T>& ring;
    int level;
  };

  void make_rings();
  [[nodiscard]] Home home_of(int field, int level) const;
  void find_walls(int level, const Box& needed);
  void list_indices();

  [[nodiscard]] Rows brick_at(Index z, Index y) const;
  void advance(const Rows& brick, const Rows& next);
  void load_row(int field, int level, Index z, Index y, const Box& wanted);
  void update(int level, const Rows& rows);
  void apply_taps(int level, const Rows& rows);
  void fill_walls(int level, Rows rows);
  void store(const Rows& rows);

  // The job's, which lie on the caller's stack, too near to what that thread writes.
  const Form* form_ = nullptr;
  const HostKernel<T>* kernel_ = nullptr;
  Pass pass_;
  Operands<T> operands_;

  Box tile_;
  Box read_;  // with its whole margin, also beyond a wall
  Point reach_{};
  bool light_ = false;
  bool side_walls_ = false;  // along y or x, which any brick may meet
  Index vectors_ = 0;
  Index touched_ = 0;  // cells, as a row is loaded or stored
  typename HostKernel<T>::Registers registers_{};
  std::vector<Level> levels_;
  std::vector<Ring<T>> rings_;
  std::span<RingCursor<T>> cursors_;
  std::array<std::vector<int>, max_dimensions> indices_;
  std::vector<Tap> sources_;
  std::vector<Tap> receivers_;
  Fetcher<T> fetcher_;

  struct Free {
    void operator()(T* memory) const { std::free(memory); }
  };
  std::unique_ptr<T, Free> memory_;
  Index capacity_ = 0;
  T* spare_row_ = nullptr;
};

extern template class Wavefront<float>;
extern template class Wavefront<double>;

}  // namespace halocline::stencil
