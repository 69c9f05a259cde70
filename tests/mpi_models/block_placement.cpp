#include <cmath>

#include <halocline/mpi_models/block_placement.hpp>

#include "support/helpers.hpp"

namespace halocline::test {
namespace {

/// Counts, cell by cell, the faces whose two cells lie on different nodes.
Index counted_surface(const Decomposition& decomposition, const Placement& placement) {
  const Point extents = decomposition.domain().hi;
  std::vector<int> nodes(decomposition.domain().cells());
  for (int rank = 0; rank < decomposition.ranks(); ++rank) {
    for_each_cell(decomposition.block_of(rank),
                  [&](const Point& cell) { nodes[ravel(cell, extents)] = placement[rank].node; });
  }
  Index faces = 0;
  for_each_cell(decomposition.domain(), [&](const Point& cell) {
    for (int axis = 0; axis < decomposition.dimensions(); ++axis) {
      Point next = cell;
      if (++next[axis] == extents[axis] && !decomposition.periodic(axis)) continue;
      next[axis] %= extents[axis];
      faces += nodes[ravel(next, extents)] == nodes[ravel(cell, extents)] ? 0 : 1;
    }
  });
  return faces;
}

Index placed_surface(const std::vector<Index>& extents, const Placement& placement, bool periodic = false) {
  const auto alternatives = Decomposition::alternatives(extents, static_cast<int>(placement.size()), periodic, 0, {});
  return network_surface(place_blocks(alternatives, placement), placement);
}

TEST(BlockPlacement, FourNodesOfFourCutASquareTwiceInAnyRankOrder) {
  const std::vector<Index> square{96, 96};
  EXPECT_EQ(network_surface(Decomposition(square, 16), place({4, 4, 1})), 3 * 96);
  Dice dice(1);
  for (int trial = 0; trial < 10; ++trial) EXPECT_EQ(placed_surface(square, shuffled(dice, place({4, 4, 1}))), 2 * 96);
}

TEST(BlockPlacement, NodesGetSquaresAndCubesWhereTheyFit) {
  EXPECT_EQ(placed_surface({600, 600}, place({9, 4, 1})), 4 * 600);
  EXPECT_EQ(placed_surface({600, 600}, place({4, 3, 1})), 2 * 600);  // with 6 x 2 blocks, not 4 x 3
  EXPECT_EQ(placed_surface({64, 64, 64}, place({8, 8, 1}), true), 6 * 64 * 64);
  EXPECT_EQ(placed_surface({6400, 6400}, place({1024, 64, 1})), 62 * 6400);
  EXPECT_EQ(placed_surface({960, 960, 960}, place({512, 48, 1})), 21 * 960 * 960);
}

TEST(BlockPlacement, EqualsAnExhaustiveSearchOnSmallUnevenJobs) {
  for (int seed = 0; seed < 150; ++seed) {
    Dice dice(seed);
    std::vector<Index> extents(2 + dice.below(2));
    for (Index& extent : extents) extent = dice.between(2, 14);
    Placement placement(1);
    for (int rank = dice.below(10); rank > 0; --rank) {
      placement.push_back({.node = std::min(placement.back().node + (dice.below(3) == 0 ? 1 : 0), 3)});
    }
    const Decomposition blocks(extents, static_cast<int>(placement.size()), {dice.coin(), dice.coin(), dice.coin()});
    Index least = network_surface(blocks, placement);
    while (std::ranges::next_permutation(placement, {}, &Seat::node).found)
      least = std::min(least, network_surface(blocks, placement));

    placement = shuffled(dice, placement);
    EXPECT_EQ(network_surface(blocks, placement), counted_surface(blocks, placement)) << "seed " << seed;
    EXPECT_EQ(counted_surface(place_blocks({&blocks, 1}, placement), placement), least) << "seed " << seed;
  }
}

TEST(BlockPlacement, LargeUnevenJobsComeNearTheSurfaceOfSquares) {
  Dice dice(2);
  Placement placement;
  for (int node = 0; placement.size() < 3600; ++node) {
    placement.resize(std::min<std::size_t>(placement.size() + dice.between(20, 50), 3600), {.node = node});
  }
  std::vector<double> ranks(node_count(placement));
  for (const Seat& seat : placement) ++ranks[seat.node];
  double squares = -2 * 60;  // in blocks' sides, without the grid's own edge; no shapes have less
  for (const double count : ranks) squares += 2 * std::sqrt(count);
  EXPECT_LT(static_cast<double>(placed_surface({60, 60}, shuffled(dice, placement))), 1.15 * squares);
}

TEST(BlockPlacement, AWideHaloStaysOnTheNodeAndSocketsGetNeighbours) {
  const Decomposition blocks(std::vector<Index>{10, 10}, 4);
  const Placement pairs = place({2, 2, 1});
  EXPECT_EQ(place_blocks({&blocks, 1}, pairs, {.width = {3, 1}}).position_of(1), (Point{1, 0, 0}));
  EXPECT_EQ(place_blocks({&blocks, 1}, pairs, {.width = {1, 3}}).position_of(1), (Point{0, 1, 0}));
  const Placement by_socket{{.socket = 0}, {.socket = 1}, {.socket = 0}, {.socket = 1}};
  EXPECT_EQ(place_blocks({&blocks, 1}, by_socket).position_of(2), (Point{0, 1, 0}));
}

}  // namespace
}  // namespace halocline::test
