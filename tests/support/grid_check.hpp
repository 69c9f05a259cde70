#pragma once

#include <map>

#include <halocline/comm/halo.hpp>

#include "support/any_field.hpp"
#include "support/helpers.hpp"

namespace halocline::test {

/// Fills a grid's fields, and counts the elements that an exchange leaves wrong, by plain loops over global indices.
template <int Dim, class Layout>
class GridCheck {
 public:
  explicit GridCheck(const Grid<Dim, Layout>& grid) : grid_(grid), rank_(grid.communicator().rank()) {}

  /// Own cells get values that every rank can work out, and ghosts other values.
  template <class Field>
  void fill(const Field& field, Index salt) const {
    const AnyField any(field, Dim);
    for_each_element(any, [&](const Point& cell, const Point& local, Index component) {
      any.set(local, component, value_at(rank_, cell, component, salt));
    });
  }

  template <class Field>
  [[nodiscard]] Index wrong_after_exchange(const Field& field, Index salt) const {
    return count_wrong(AnyField(field, Dim), [&](const Point& cell, Index component) -> std::optional<Index> {
      const auto source = source_for(rank_, cell);
      return source ? scramble(*source, component, salt) : value_at(rank_, cell, component, salt);
    });
  }

  /// Runs a plan twice, with different values.
  template <class... Fields>
  [[nodiscard]] Index exchange(const HaloOptions& options, const Fields&... fields) const {
    Halo halo(grid_, std::tie(fields...), options);
    Index wrong = 0;
    for (const Index salt : {1, 5}) {
      (fill(fields, salt), ...);
      halo.start(fields...).finish();
      wrong += (wrong_after_exchange(fields, salt) + ...);
    }
    return wrong;
  }

  /// Each reduction, with a forward exchange after it on the same plan.
  template <class... Fields>
  [[nodiscard]] Index accumulate(const HaloOptions& options, const Fields&... fields) const {
    Halo halo(grid_, std::tie(fields...), options);
    const bool ghosts_kept = options.order == HaloOrder::together || !grid_.halo_shape().corners;
    Index wrong = 0;
    for (const Reduction reduction : {Reduction::sum, Reduction::min, Reduction::max}) {
      (fill(fields, 0), ...);
      halo.accumulate(reduction, fields...);
      wrong += (wrong_after_accumulation(AnyField(fields, Dim), reduction, ghosts_kept) + ...);
      (fill(fields, 1), ...);
      halo.exchange(fields...);
      wrong += (wrong_after_exchange(fields, 1) + ...);
    }
    return wrong;
  }

 private:
  [[nodiscard]] std::optional<Index> source_for(int rank, const Point& cell) const {
    return source_of(grid_.decomposition(), grid_.decomposition().block_of(rank), grid_.halo_shape().corners, cell);
  }

  /// What `fill` puts there.
  [[nodiscard]] Index value_at(int rank, const Point& cell, Index component, Index salt) const {
    if (contains(grid_.decomposition().block_of(rank), cell)) return scramble(*source_for(rank, cell), component, salt);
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
      if (contains(grid_.block(), cell)) return totals.at({*source, component});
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
  int rank_;
};

}  // namespace halocline::test
