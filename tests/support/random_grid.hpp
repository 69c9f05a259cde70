#pragma once

// Seeded grids, and sets of fields on them.

#include "support/random_job.hpp"

namespace halocline::test {

using Kokkos::LayoutLeft;
using Kokkos::LayoutRight;

template <int Dim>
Grid<Dim> any_grid(Dice& dice) {
  const Communicator ranks = any_nodes(dice);
  std::array<Index, Dim> extents{};
  for (Index& extent : extents) extent = dice.between(1, dice.coin() ? 4 : 33 / Dim);
  const auto widths = [&] { return PerAxis<Index>{dice.between(0, 5), dice.between(0, 3), dice.between(0, 2)}; };
  GridOptions options{.halo_width = widths(),
                      .corners = dice.coin(),
                      .periodic = {dice.coin(), dice.coin(), dice.coin()},
                      .ghosts_past_edges = dice.below(4) != 0};
  if (dice.below(3) == 0) options.lower_width = widths();
  if (dice.below(3) == 0) options.upper_width = widths();

  GridOptions cut = options;
  const int axis = dice.below(Dim);
  if (dice.below(3) == 0) cut.blocks[axis] = world().size();
  if (dice.below(3) == 0) {
    const Index blocks = Grid<Dim>(ranks, extents, cut).decomposition().blocks()[axis];
    cut.block_sizes.resize(Dim);
    cut.block_sizes[axis] = random_sizes(dice, extents[axis], blocks);
  }
  cut.node_aware = dice.coin();
  Grid<Dim> grid(ranks, extents, cut);
  if (dice.below(4) != 0) return grid;

  const Box own = grid.decomposition().block_of(permutation(dice, ranks.size())[ranks.rank()]);
  std::array<Index, Dim> lo{};
  std::array<Index, Dim> hi{};
  std::copy_n(own.lo.begin(), Dim, lo.begin());
  std::copy_n(own.hi.begin(), Dim, hi.begin());
  return Grid<Dim>::from_own_block(ranks, lo, hi, options);
}

inline PerAxis<bool> any_staggering(Dice& dice) { return {dice.coin(), dice.coin(), dice.coin()}; }

/// A View of the user's own: `before`, the grid's extents, and `after`.
template <class T, class Layout, int Dim, std::size_t Before = 0, std::size_t After = 0>
auto own_view(const Grid<Dim>& grid, const std::array<Index, Before>& before = {},
              const std::array<Index, After>& after = {}) {
  std::array<Index, Before + Dim + After> extents{};
  const Point cells = grid.padded_block().extents();
  std::ranges::copy(after, std::copy_n(cells.begin(), Dim, std::ranges::copy(before, extents.begin()).out));
  using View = Kokkos::View<typename detail::WithAxes<T, extents.size()>::Type, Layout, Kokkos::HostSpace>;
  return std::apply([](auto... extent) { return View("own", static_cast<std::size_t>(extent)...); }, extents);
}

/// The middle one of the View's three last indices.
template <class View, std::size_t... Axes>
auto middle_of(const View& view, std::index_sequence<Axes...> /*axes*/) {
  return Kokkos::subview(view, (static_cast<void>(Axes), Kokkos::ALL)..., 1);
}

/// Calls check(fields...) with one of several sets.
template <int Dim, class Check>
Index with_any_fields(Dice& dice, const Grid<Dim>& grid, Check check) {
  const std::array<Index, 1> some{dice.between(1, 3)};
  switch (dice.below(4)) {
    case 0:
      return check(grid.template make_field<double>("scalar"));
    case 1:
      return check(own_view<float, LayoutLeft>(grid));
    case 2:
      return check(own_view<std::int8_t, LayoutLeft, Dim, 0>(grid, {}, some),
                   grid.template make_field<double>("vector", some[0]),
                   components_first(own_view<std::uint16_t, LayoutRight>(grid, some)));
    default:
      const auto whole = own_view<Index, LayoutRight, Dim, 0>(grid, {}, std::array<Index, 2>{some[0], 3});
      const Index wrong = check(middle_of(whole, std::make_index_sequence<Dim + 1>{}),
                                components_first(own_view<int, LayoutLeft>(grid, std::array<Index, 2>{2, some[0]})));
      Index touched = 0;
      for (std::size_t i = 0; i < whole.span(); ++i) touched += i % 3 != 1 && whole.data()[i] != 0 ? 1 : 0;
      return wrong + touched;
  }
}

}  // namespace halocline::test
