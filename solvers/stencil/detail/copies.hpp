#pragma once

#include <vector>

#include "arrangement.hpp"
#include "backend.hpp"

namespace halocline::stencil {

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
  /// Gives the caller the results, and its own ghosts at the walls.
  void close() const;

 private:
  /// Some of the caller's ghosts, while sweeps use their place.
  struct Aside {
    std::size_t field;
    Array<T> ghosts;
  };

  [[nodiscard]] Array<T> take_buffer(const Box& held);
  [[nodiscard]] bool same(const Array<T>& a, const Array<T>& b) const;
  void make_room_aside(std::size_t field);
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
  std::vector<Aside> asides_;
  std::vector<std::size_t> followers_;  // the fields with walls that a sweep must fill anew
};

extern template class Copies<float>;
extern template class Copies<double>;

}  // namespace halocline::stencil
