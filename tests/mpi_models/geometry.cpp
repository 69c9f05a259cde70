#include <map>

#include <halocline/mpi_models/halo_geometry.hpp>

#include "support/helpers.hpp"

namespace halocline::test {
namespace {

using testing::HasSubstr;

Point blocks_for(const std::vector<Index>& extents, int ranks) { return Decomposition(extents, ranks).blocks(); }

TEST(Box, SubtractionCoversEachRemainingCellOnce) {
  Dice dice(1);
  const auto any_box = [&] {
    Box box;
    for (int axis = 0; axis < 3; ++axis) box.hi[axis] = (box.lo[axis] = dice.between(-3, 3)) + dice.between(0, 6);
    return box;
  };
  for (int trial = 0; trial < 500; ++trial) {
    const Box outer = any_box();
    const Box inner = any_box();
    const std::vector<Box> pieces = subtract(outer, inner);
    for_each_cell({{-4, -4, -4}, {10, 10, 10}}, [&](const Point& cell) {
      const auto holders = std::ranges::count_if(pieces, [&](const Box& piece) { return contains(piece, cell); });
      ASSERT_EQ(holders, contains(outer, cell) && !contains(inner, cell) ? 1 : 0) << "trial " << trial;
    });
  }
}

TEST(Decomposition, CutsTheLeastSurfaceAndPrefersTheSlowestAxis) {
  EXPECT_EQ(blocks_for({100, 100}, 2), (Point{2, 1, 1}));
  EXPECT_EQ(blocks_for({100, 100}, 16), (Point{4, 4, 1}));
  EXPECT_EQ(blocks_for({10, 1000}, 4), (Point{1, 4, 1}));
  EXPECT_EQ(blocks_for({60, 60, 60}, 12), (Point{3, 2, 2}));
  EXPECT_EQ(blocks_for({2, 3}, 6), (Point{2, 3, 1}));
}

TEST(Decomposition, RefusesWhatCannotBe) {
  const std::vector<Index> square{8, 8};
  EXPECT_THAT(message_of([&] { Decomposition(square, 4, false, {3, 1}); }),
              HasSubstr("3x1 blocks does not match the job's 4 ranks"));
  EXPECT_THAT(message_of([] { blocks_for({8, 0}, 1); }), HasSubstr("8x0"));
  EXPECT_THAT(message_of([] { blocks_for({1LL << 40, 1LL << 40}, 1); }), HasSubstr("2^56"));
  EXPECT_THAT(message_of([&] { halo_phases(Decomposition(square, 1), 0, {.width = -1}); }), HasSubstr("negative"));
}

TEST(Decomposition, TakesTheUsersSizesAndChoosesTheOtherAxes) {
  const std::vector<Index> extents{10, 8};
  const Decomposition uneven(extents, 6, false, 0, {{3, 0, 7}});
  EXPECT_EQ(uneven.block_of(1), (Box{{0, 4, 0}, {3, 8, 1}}));
  EXPECT_TRUE(uneven.block_of(2).empty());
  EXPECT_EQ(uneven.block_of(4), (Box{{3, 0, 0}, {10, 4, 1}}));
  const auto complaint = [&](int ranks, PerAxis<Index> blocks, const BlockSizes& sizes) {
    return message_of([&] { Decomposition(extents, ranks, false, blocks, sizes); });
  };
  EXPECT_THAT(complaint(2, 0, {{3, 6}}), HasSubstr("3, 6; they must be at least 0 and add up to 10"));
  EXPECT_THAT(complaint(2, 0, {{}, {9, -1}}), HasSubstr("axis 1 are 9, -1"));
  EXPECT_THAT(complaint(3, 0, {{3, 7}}), HasSubstr("3 ranks"));
  EXPECT_THAT(complaint(4, {4, 1}, {{3, 7}}), HasSubstr("4 blocks, but 2 block sizes"));
  EXPECT_THAT(complaint(1, 0, {{10}, {8}, {1}}), HasSubstr("for 3 axes"));
  EXPECT_THAT(message_of([&] { return uneven.with_owners({0, 1, 2, 3, 4, 4}); }), HasSubstr("once"));
}

TEST(Decomposition, NamesBoxesThatDoNotTile) {
  const auto box = [](Index x0, Index x1, Index y0, Index y1) { return Box{{x0, y0, 0}, {x1, y1, 1}}; };
  const auto complaint = [](const std::vector<Box>& boxes) {
    return message_of([&] { Decomposition::from_boxes(2, boxes); });
  };
  EXPECT_THAT(complaint({box(0, 2, 0, 4), box(3, 5, 0, 4)}), HasSubstr("no rank has cells [2, 3) x [0, 4)"));
  EXPECT_THAT(complaint({box(0, 2, 0, 4), box(0, 2, 0, 4)}), HasSubstr("ranks 0 and 1 both have"));
  EXPECT_THAT(complaint({box(0, 3, 0, 4), box(2, 5, 0, 4)}), HasSubstr("an edge at 2 along axis 0"));
  EXPECT_THAT(complaint({box(1, 3, 0, 4)}), HasSubstr("begin at 1"));
  EXPECT_THAT(complaint({Box{}}), HasSubstr("no rank has any"));
}

/// Carries out the phases on maps from position to value, where a cell's value is its global index.
class PaperExchange {
 public:
  PaperExchange(const Decomposition& decomposition, const HaloShape& shape, HaloOrder order)
      : fields_(decomposition.ranks()) {
    std::vector<std::vector<HaloPhase>> phases;
    for (int rank = 0; rank < decomposition.ranks(); ++rank) {
      for_each_cell(decomposition.block_of(rank),
                    [&](const Point& cell) { fields_[rank][cell] = ravel(cell, decomposition.domain().hi); });
      phases.push_back(halo_phases(decomposition, rank, shape, order));
    }
    for (std::size_t phase = 0; phase < phases[0].size(); ++phase) {
      for (int rank = 0; rank < decomposition.ranks(); ++rank) send(rank, phases[rank].at(phase));
      for (int rank = 0; rank < decomposition.ranks(); ++rank) receive(rank, phases[rank].at(phase));
      for (const auto& [pair, values] : mail_) EXPECT_TRUE(values.empty()) << "sent, but not received";
    }
  }

  [[nodiscard]] const std::map<Point, Index>& field(int rank) const { return fields_[rank]; }

 private:
  void send(int rank, const HaloPhase& phase) {
    for (const Neighbour& peer : phase) {
      for (const Box& box : peer.sends)
        for_each_cell(box, [&](const Point& cell) { mail_[{rank, peer.rank}].push_back(fields_[rank].at(cell)); });
    }
  }

  void receive(int rank, const HaloPhase& phase) {
    for (const Neighbour& peer : phase) {
      std::vector<Index>& values = mail_[{peer.rank, rank}];
      std::size_t next = 0;
      for (const Box& box : peer.receives) {
        for_each_cell(box, [&](const Point& cell) {
          EXPECT_TRUE(fields_[rank].emplace(cell, values.at(next++)).second) << "received twice";
        });
      }
      values.erase(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(next));
    }
  }

  std::vector<std::map<Point, Index>> fields_;
  std::map<std::pair<int, int>, std::vector<Index>> mail_;
};

/// Even or uneven, in rank order or not, and perhaps rebuilt from its own boxes.
Decomposition any_decomposition(Dice& dice, const std::vector<Index>& extents) {
  const PerAxis<bool> periodic{dice.coin(), dice.coin(), dice.coin()};
  Decomposition result(extents, 1 + dice.below(12), periodic);
  BlockSizes sizes(extents.size());
  for (int axis = 0; axis < result.dimensions(); ++axis) {
    if (dice.below(3) == 0) sizes[axis] = random_sizes(dice, extents[axis], result.blocks()[axis]);
  }
  result = Decomposition(extents, result.ranks(), periodic, 0, sizes);
  if (dice.coin()) result = result.with_owners(permutation(dice, result.ranks()));
  if (dice.below(3) != 0) return result;
  std::vector<Box> boxes(result.ranks());
  for (int rank = 0; rank < result.ranks(); ++rank) boxes[rank] = result.block_of(rank);
  result = Decomposition::from_boxes(result.dimensions(), boxes, periodic);
  for (int rank = 0; rank < result.ranks(); ++rank) {
    EXPECT_TRUE(boxes[rank].empty() ? result.block_of(rank).empty() : result.block_of(rank) == boxes[rank]);
  }
  return result;
}

TEST(HaloGeometry, EachGhostGetsItsOwnersValueAndNothingElseMoves) {
  for (int seed = 0; seed < 1000; ++seed) {
    Dice dice(seed);
    std::vector<Index> extents(1 + dice.below(3));
    for (Index& extent : extents) extent = dice.between(1, 7);
    const Decomposition decomposition = any_decomposition(dice, extents);
    HaloShape shape{.width = {dice.between(0, 9), dice.between(0, 4), dice.between(0, 3)}, .corners = dice.coin()};
    if (dice.coin()) shape.lower_width = {dice.between(0, 2), dice.between(0, 8), dice.between(0, 2)};
    if (dice.coin()) shape.upper_width = dice.between(0, 2);
    const PaperExchange exchange(decomposition, shape, dice.coin() ? HaloOrder::together : HaloOrder::shifts);

    Index owned = 0;
    for (int rank = 0; rank < decomposition.ranks(); ++rank) {
      const Box block = decomposition.block_of(rank);
      owned += block.cells();
      std::map<Point, Index> expected;
      for_each_cell(block.empty() ? Box{} : padded_block(decomposition, rank, shape), [&](const Point& cell) {
        if (const auto source = source_of(decomposition, block, shape.corners, cell)) expected[cell] = *source;
      });
      ASSERT_EQ(exchange.field(rank), expected) << "seed " << seed << ", rank " << rank;
    }
    ASSERT_EQ(owned, decomposition.domain().cells());
  }
}

}  // namespace
}  // namespace halocline::test
