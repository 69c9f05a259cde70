#pragma once

#include <map>

#include <halocline/comm/halo.hpp>

#include "support/any_field.hpp"
#include "support/helpers.hpp"
#include "support/tested_space.hpp"

namespace halocline::test {

inline Transfers all_transfers(const Traffic& traffic) {
  Transfers all;
  for (const Transfers& transfers : traffic.values) all += transfers;
  return all;
}

/// Fills a grid's fields, and counts the elements that an exchange leaves wrong, by plain loops over global indices.
template <int Dim, class Layout>
class GridCheck {
 public:
  /// With a `depth`, it expects no more ghosts than those to be filled.
  explicit GridCheck(const Grid<Dim, Layout>& grid, const Depth& depth = Depth{1000})
      : grid_(grid), depth_(depth.layers), rank_(grid.communicator().rank()) {}

  /// Own cells get values that every rank can work out, and ghosts other values.
  template <class Field>
  void fill(const Field& field, Index salt) const {
    const AnyField any(field, Dim);
    for_each_element(any, [&](const Point& cell, const Point& local, Index component) {
      any.set(local, component, value_at(rank_, cell, component, salt));
    });
  }

  template <class Field>
  void fill(const Twin<Field>& twin, Index salt) const {
    fill(twin.host(), salt);
    twin.upload();
  }

  template <class Field, class Functor = detail::NoFunctor>
  [[nodiscard]] Index wrong_after_exchange(const Field& field, Index salt,
                                           const Boundary<Functor>& boundary = Boundary<>()) const {
    return count_wrong(readable(field), [&](const Point& cell, Index component) -> std::optional<Index> {
      return after_exchange(cell, component, salt, boundary);
    });
  }

  /// Since `fill`.
  template <class Field>
  [[nodiscard]] Index changed(const Field& field, Index salt) const {
    return count_wrong(readable(field), [&](const Point& cell, Index component) -> std::optional<Index> {
      return value_at(rank_, cell, component, salt);
    });
  }

  /// Runs a plan twice in the tested space, with different values.
  template <class... Fields>
  [[nodiscard]] Index exchange(const HaloOptions& options, const Fields&... fields) const {
    return [&](const auto&... twins) {
      Halo halo(instance(), grid_, std::tuple(twins.field()...), options);
      Index wrong = 0;
      for (const Index salt : {1, 5}) {
        (fill(twins, salt), ...);
        halo.start(twins.field()...).finish();
        wrong += (wrong_after_exchange(twins, salt) + ...);
      }
      return wrong;
    }(Twin(fields)...);
  }

  /// Each reduction, with a forward exchange after it on the same plan.
  template <class... Fields>
  [[nodiscard]] Index accumulate(const HaloOptions& options, const Fields&... fields) const {
    const HaloShape& shape = grid_.halo_shape();
    const bool ghosts_kept = options.order == HaloOrder::together || (!shape.corners && shape.staggered == false);
    return [&](const auto&... twins) {
      Halo halo(grid_, std::tuple(twins.field()...), options);
      Index wrong = 0;
      for (const Reduction reduction : {Reduction::sum, Reduction::min, Reduction::max}) {
        (fill(twins, 0), ...);
        halo.start_accumulate(instance(), reduction, twins.field()...).finish();
        wrong += (wrong_after_accumulation(readable(twins), reduction, ghosts_kept) + ...);
        (fill(twins, 1), ...);
        halo.exchange(instance(), twins.field()...);
        wrong += (wrong_after_exchange(twins, 1) + ...);
      }
      return wrong;
    }(Twin(fields)...);
  }

 private:
  template <class Field>
  static AnyField readable(const Field& field) {
    return {field, Dim};
  }

  template <class Field>
  static AnyField readable(const Twin<Field>& twin) {
    twin.download();
    return {twin.host(), Dim};
  }

  [[nodiscard]] Index shared(int axis) const { return axis < Dim && grid_.halo_shape().staggered[axis] ? 1 : 0; }
  [[nodiscard]] bool wraps(int axis) const { return grid_.decomposition().periodic(axis); }
  [[nodiscard]] Index points(int axis) const {
    return grid_.decomposition().domain().extent(axis) + (wraps(axis) ? 0 : shared(axis));
  }
  [[nodiscard]] Point wrapped(Point cell) const {
    for (int axis = 0; axis < Dim; ++axis)
      cell[axis] = wraps(axis) ? (cell[axis] % points(axis) + points(axis)) % points(axis) : cell[axis];
    return cell;
  }

  /// A point belongs to the cell above it, or at the upper wall to the one below.
  [[nodiscard]] bool owns(int rank, Point cell) const {
    for (int axis = 0; axis < Dim; ++axis)
      cell[axis] -= !wraps(axis) && cell[axis] == points(axis) - 1 ? shared(axis) : 0;
    return contains(grid_.decomposition().block_of(rank), cell);
  }

  /// Whether the halo, with its corners and the depth, has this point of the rank's field.
  [[nodiscard]] bool reaches(int rank, const Point& cell) const {
    const Box block = grid_.decomposition().block_of(rank);
    int axes_outside = 0;
    for (int axis = 0; axis < Dim; ++axis) {
      const Index layer = std::max(block.lo[axis] - cell[axis], cell[axis] + 1 - block.hi[axis] - shared(axis));
      if (layer > depth_[axis]) return false;
      axes_outside += layer > 0 ? 1 : 0;
    }
    return !block.empty() && (axes_outside <= 1 || grid_.halo_shape().corners);
  }

  [[nodiscard]] std::optional<Index> source_for(int rank, const Point& cell) const {
    const Point all{points(0), points(1), points(2)};
    if (!reaches(rank, cell) || !contains({.hi = all}, wrapped(cell))) return std::nullopt;
    return ravel(wrapped(cell), all);
  }

  /// As the manual defines the conditions.
  template <class Functor>
  [[nodiscard]] Index after_exchange(const Point& cell, Index component, Index salt,
                                     const Boundary<Functor>& boundary) const {
    for (int axis = Dim - 1; axis >= 0 && reaches(rank_, cell); --axis) {
      const Side side = cell[axis] < 0 ? Side::lower : Side::upper;
      const Index layer = side == Side::lower ? -cell[axis] : cell[axis] + 1 - points(axis);
      const Condition& condition = boundary.at(axis, side);
      if (wraps(axis) || layer <= 0 || condition.kind == Condition::Kind::none) continue;
      const auto inside = [&](Index steps) {
        Point other = cell;
        steps = std::min(steps, points(axis) - 1);
        other[axis] = side == Side::lower ? steps : points(axis) - 1 - steps;
        return after_exchange(other, component, salt, boundary);
      };
      const auto number = static_cast<Index>(condition.numbers[condition.count > 1 ? component : 0]);
      if (condition.kind == Condition::Kind::value) return number;
      if (condition.kind == Condition::Kind::zero_gradient) return inside(0);
      const Index image = inside(layer - 1 + shared(axis));
      if (condition.kind == Condition::Kind::mirror) return number * image;
      if constexpr (!std::is_same_v<Functor, detail::NoFunctor>) {
        const Point at = wrapped(cell);
        return static_cast<Index>(boundary.functor()({axis,
                                                      side,
                                                      {{at[0], at[1], at[2]}},
                                                      static_cast<int>(component),
                                                      layer,
                                                      static_cast<double>(inside(0)),
                                                      static_cast<double>(image)}));
      }
    }
    const auto source = source_for(rank_, cell);
    return source ? scramble(*source, component, salt) : value_at(rank_, cell, component, salt);
  }

  /// What `fill` puts there.
  [[nodiscard]] Index value_at(int rank, const Point& cell, Index component, Index salt) const {
    if (owns(rank, cell)) return scramble(*source_for(rank, cell), component, salt);
    return scramble(ravel(cell, {0, 100, 100}), component + 100 * (Index{rank} + 1), salt);
  }

  [[nodiscard]] Index wrong_after_accumulation(const AnyField& field, Reduction reduction, bool ghosts_kept) const {
    std::map<std::pair<Index, Index>, Index> totals;  // by global index and component
    for (int rank = 0; rank < grid_.communicator().size(); ++rank) {
      for_each_cell(padded_block(grid_.decomposition(), rank, grid_.halo_shape()), [&](const Point& cell) {
        const auto source = source_for(rank, cell);
        for (Index component = 0; source && component < field.components; ++component) {
          const Index value = field.narrow(value_at(rank, cell, component, 0));
          const auto [total, first] = totals.try_emplace({*source, component}, value);
          if (!first) total->second = reduce(reduction, total->second, value);
        }
      });
    }
    return count_wrong(field, [&](const Point& cell, Index component) -> std::optional<Index> {
      const auto source = source_for(rank_, cell);
      if (owns(rank_, cell)) return totals.at({*source, component});
      return ghosts_kept || !source ? std::optional(value_at(rank_, cell, component, 0)) : std::nullopt;
    });
  }

  template <class Visit>
  void for_each_element(const AnyField& field, Visit visit) const {
    const Box padded = grid_.padded_block();
    for_each_cell(padded, [&](const Point& cell) {
      for (Index component = 0; component < field.components; ++component) {
        visit(cell, relative_to({.lo = cell}, padded.lo).lo, component);
      }
    });
  }

  template <class Expected>
  [[nodiscard]] Index count_wrong(const AnyField& field, Expected expected) const {
    Index wrong = 0;
    for_each_element(field, [&](const Point& cell, const Point& local, Index component) {
      const std::optional<Index> value = expected(cell, component);
      wrong += value && field.get(local, component) != field.narrow(*value) ? 1 : 0;
    });
    return wrong;
  }

  Grid<Dim, Layout> grid_;
  PerAxis<Index> depth_;
  int rank_;
};

}  // namespace halocline::test
