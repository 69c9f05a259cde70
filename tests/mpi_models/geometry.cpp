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

TEST(HaloGeometry, EachGhostGetsItsOwnersValueAndNothingElseMoves) {
  for (int seed = 0; seed < 400; ++seed) {
    Dice dice(seed);
    std::vector<Index> extents(1 + dice.below(3));
    for (Index& extent : extents) extent = dice.between(1, 7);
    const Decomposition decomposition(extents, 1 + dice.below(12), {dice.coin(), dice.coin(), dice.coin()});
    const HaloShape shape{.width = {dice.between(0, 9), dice.between(0, 4), dice.between(0, 3)},
                          .corners = dice.coin()};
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
