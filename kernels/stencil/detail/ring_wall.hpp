#pragma once

#include <algorithm>

#include "ring.hpp"

namespace halocline::stencil {

/// Some rows: from plane `z` up to `z_end`, and in each from `y` up to `y_end`.
struct Rows {
  Index z;
  Index z_end;
  Index y;
  Index y_end;

  [[nodiscard]] Rows within(const Box& box) const {
    return {std::max(z, box.lo[z_axis]), std::min(z_end, box.hi[z_axis]), std::max(y, box.lo[y_axis]),
            std::min(y_end, box.hi[y_axis])};
  }
  [[nodiscard]] bool empty() const { return z >= z_end || y >= y_end; }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (Index plane = z; plane < z_end; ++plane) {
      for (Index row = y; row < y_end; ++row) visit(plane, row);
    }
  }
};

/// Some ghosts that a tile needs of one field, at one wall and one time level: whole rows, or a cell in each row.
template <class T>
class RingWall {
 public:
  using Kind = WallRule::Kind;

  /// Whether such a wall is filled by cells, and so needs a RingWall for each index along x.
  static bool by_cells(int axis, const WallRule& rule) { return axis == x_axis || rule.kind == Kind::functor; }

  RingWall(const Ring<T>& ring, int level, const Operand<T>& field, int axis, const WallLine& line, const Box& ghosts)
      : ghosts_(ghosts),
        ring_(&ring),
        field_(&field),
        level_(level),
        axis_(axis),
        rule_(field.walls->rules[axis][static_cast<int>(line.side)]),
        line_(line),
        place_(ring.place_of(level, ghosts.lo[x_axis])) {}

  [[nodiscard]] const Box& ghosts() const { return ghosts_; }
  /// Whether its ghosts are whole rows that keep their values. Those are loaded as cells are, and not filled.
  [[nodiscard]] bool loaded() const { return axis_ != x_axis && rule_.kind == Kind::kept; }

  /// The ghosts in these rows.
  void fill(const Rows& rows) const {
    if (!by_cells(axis_, rule_)) return fill_rows(rows);
    const Index x = ghosts_.lo[x_axis];
    if (rule_.kind == Kind::value) {
      set_each(rows, [value = static_cast<T>(rule_.number)](Index, Index, const T*) { return value; });
    } else if (rule_.kind == Kind::kept) {
      set_each(rows, [&kept = field_->ghosts, x](Index z, Index y, const T*) { return *kept.at({z, y, x}); });
    } else {
      follow_cells(rows, x);
    }
  }

 private:
  /// Along the wall's axis, the cell at the edge or else the ghost's mirror image.
  [[nodiscard]] Index source(int axis, Index ghost, bool edge) const {
    return axis != axis_ ? ghost : edge ? line_.edge() : line_.image(ghost);
  }
  [[nodiscard]] const T* source_row(Index z, Index y, bool edge) const {
    return ring_->row(level_, source(z_axis, z, edge), source(y_axis, y, edge));
  }
  [[nodiscard]] T factor() const { return rule_.kind == Kind::mirror ? static_cast<T>(rule_.number) : 1; }

  [[gnu::noinline]] void fill_rows(const Rows& rows) const {
    rows.for_each([&](Index z, Index y) {
      T* const row = ring_->row(level_, z, y);
      if (rule_.kind == Kind::value) {
        std::fill_n(row, ring_->row_scalars(), static_cast<T>(rule_.number));
      } else {
        const T* const from = source_row(z, y, rule_.kind == Kind::zero_gradient);
        std::transform(from, from + ring_->row_scalars(), row, [sign = factor()](T value) { return sign * value; });
      }
    });
  }

  template <class Value>
  void set_each(const Rows rows, const Value& value) const {
    const auto place = place_;
    const auto [planes, offset] = ring_->cursor(level_, rows.z, rows.y, ring_->first_x(level_));
    for (Index y = rows.y, at = offset; y < rows.y_end; ++y, at += Ring<T>::pitch) {
      for (Index z = rows.z; z < rows.z_end; ++z)
        place.set(planes[z - rows.z] + at, value(z, y, planes[z - rows.z] + at));
    }
  }

  [[gnu::noinline]] void follow_cells(const Rows& rows, Index x) const {
    const auto in_row = [&](bool edge) { return ring_->place_of(level_, source(x_axis, x, edge)).first; };
    if (rule_.kind != Kind::functor) {
      return set_each(rows, [sign = factor(), from = in_row(rule_.kind == Kind::zero_gradient)](
                                Index, Index, const T* row) { return sign * row[from]; });
    }
    set_each(rows, [&, edge = in_row(true), image = in_row(false)](Index z, Index y, const T*) {
      return field_->walls->functor({axis_, line_.side, z, y, x, line_.layer(Point{z, y, x}[axis_])},
                                    source_row(z, y, true)[edge], source_row(z, y, false)[image]);
    });
  }

  Box ghosts_;
  const Ring<T>* ring_;
  const Operand<T>* field_;
  int level_;
  int axis_;
  WallRule rule_;
  WallLine line_;
  typename Ring<T>::Place place_;
};

}  // namespace halocline::stencil
