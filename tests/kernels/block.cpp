#include <cmath>

#include <halocline/kernels/block.hpp>
#include <halocline/kernels/scaled_copy.hpp>
#include <halocline/kernels/spaces.hpp>

#include "support/helpers.hpp"

namespace halocline::test {
namespace {

using Threads = Kokkos::DefaultHostExecutionSpace;
constexpr Point extents{30, 20, 10};

Block<3> noisy(const Box& cells) {
  const Point origin{cells.lo[0] - 1, cells.lo[1] - 2, cells.lo[2]};
  Block<3> block{Field<3>("field", cells.extent(0) + 2, cells.extent(1) + 4, cells.extent(2)), origin, cells, extents};
  fill_with_noise(Threads{}, 7, block);
  return block;
}

TEST(Scramble, IsSplitMix64) { EXPECT_EQ(scramble(0), 0xe220a8397b1dcdaf); }

TEST(Block, NoiseAndChecksumDoNotDependOnTheCuts) {
  const Box all{.hi = extents};
  const BlockSummary whole = summarize(LightestSpace{}, noisy(all));
  std::uint64_t sum = 0;
  for_each_cell({.hi = {3, 2, 12}},
                [&](const Point& at) { sum += summarize(Threads{}, noisy(piece_of(all, {3, 2, 12}, at))).checksum; });
  EXPECT_EQ(sum, whole.checksum);
  EXPECT_TRUE(whole.min >= 0 && whole.min < 0.01 && whole.max > 0.99 && whole.max < 1);
}

TEST(Block, ChecksumSeesOneBitAndOneSwapButNoGhost) {
  const Block<3> block = noisy({.hi = extents});
  const auto checksum = [&] { return summarize(Threads{}, block).checksum; };
  const std::uint64_t original = checksum();
  block.field(0, 0, 0) = 5;
  EXPECT_EQ(checksum(), original);
  std::swap(block.field(3, 3, 3), block.field(3, 3, 4));
  const std::uint64_t swapped = checksum();
  EXPECT_NE(swapped, original);
  block.field(9, 9, 9) = std::nextafter(block.field(9, 9, 9), 2);
  EXPECT_NE(checksum(), swapped);
}

TEST(Block, FindsTheFirstValueThatIsNotFinite) {
  const Block<3> block = noisy({.hi = extents});
  block.field(25, 2, 0) = NAN;
  block.field(4, 7, 6) = INFINITY;
  EXPECT_EQ(summarize(Threads{}, block).first_not_finite, ravel({3, 5, 6}, extents));
}

TEST(ScaledCopy, EqualsThePlainLoop) {
  const Vector from("from", 1001);
  const Vector to("to", 1001);
  for (int i = 0; i < 1001; ++i) from(i) = i;
  scaled_copy(Threads{}, 0.5, from, to);
  for (int i = 0; i < 1001; ++i) ASSERT_EQ(to(i), 0.5 * i);
}

}  // namespace
}  // namespace halocline::test
