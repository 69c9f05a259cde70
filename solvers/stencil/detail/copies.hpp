#pragma once

#include <vector>

#include "engine.hpp"
#include "rounds.hpp"

namespace halocline::stencil {

/// How a job's fields lie in memory. It is the same on every rank.
struct Arrangement {
  Storage storage = Storage::whole;
  bool tiled = false;
  bool keeps_ghosts = false;  ///< Some wall that the update reads has no condition.
  int depth = 1;
  HaloShape shape;  ///< Of the library's arrays, and of the exchanges.
};

/// The arrays that a call's fields move between, and the ghosts that are set once for all its steps.
template <class T>
class Copies {
 public:
  /// Finds the memory, and touches no cell.
  Copies(Setting& setting, const Backend<T>& backend, const Arrangement& arrangement, const Form& form,
         std::span<const Argument<T>> fields);

  /// For the next pass.
  [[nodiscard]] std::span<const Operand<T>> operands() const { return operands_; }
  /// Those with the ghosts of the fields that go in each exchange.
  [[nodiscard]] std::span<const Array<T>> travellers();
  /// Those whose ghosts are exchanged once: constant fields, and the corners of walls that keep their values.
  [[nodiscard]] std::vector<Array<T>> settlers() const;

  /// Before the settlers' exchange: brings in the caller's values.
  void open();
  /// After it: fills the walls' ghosts that no step changes.
  void settle();
  /// Before an exchange of so many layers.
  void lend_rims(const Point& layers) const;
  /// Before a sweep of `box`: fills the walls' ghosts that follow the cells.
  void fill_walls(const Box& box) const;
  /// After a stage.
  void turn();
  /// Gives the caller the results.
  void close() const;

 private:
  [[nodiscard]] Array<T> take_buffer();
  void place_changing(std::size_t field);
  void place_constant(std::size_t field);
  void copy_rim(const Point& layers, const Array<T>& from, const Array<T>& to) const;
  void copy_kept_ghosts(std::size_t field, const Array<T>& from, const Array<T>& to) const;
  void fill(std::size_t field, const Array<T>& array, const Box& cells, bool fixed) const;
  [[nodiscard]] bool keeps_ghosts(std::size_t field) const;

  Setting& setting_;
  const Backend<T>& backend_;
  const Arrangement& arrangement_;
  const Form& form_;
  std::span<const Argument<T>> fields_;
  bool exchanges_;
  // In the order of memory:
  Box block_;
  Box held_;
  Box domain_;
  Point reach_;

  std::size_t buffers_taken_ = 0;
  std::vector<Operand<T>> operands_;
  std::vector<Array<T>> travellers_;
  std::vector<std::size_t> followers_;  // the fields with walls that a sweep must fill anew
};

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

extern template class Copies<float>;
extern template class Copies<double>;

}  // namespace halocline::stencil
