#include <algorithm>
#include <random>

#include <halocline/mpi_models/rank_placement.hpp>

#include "support/helpers.hpp"

namespace halocline::test {
namespace {

std::vector<int> in_order(const std::vector<int>& seats) {
  std::vector<int> nodes;
  for (int node = 0; node < std::ssize(seats); ++node) nodes.insert(nodes.end(), seats[node], node);
  return nodes;
}

TEST(RankPlacement, KeepsTheSeatsAndNearlyAlwaysFindsTheOptimumOfSmallJobs) {
  constexpr unsigned trials = 100;
  unsigned optimal = 0;
  for (unsigned seed = 0; seed < trials; ++seed) {
    std::mt19937 engine(seed);
    const std::vector<std::vector<int>> choices{{4, 4}, {2, 2, 2, 2}, {3, 3, 2}, {1, 5, 2}};
    const std::vector<int>& seats = choices[seed % choices.size()];
    std::vector<PairTraffic> traffic(14);
    for (PairTraffic& pair : traffic)
      pair = {static_cast<int>(engine() % 8), static_cast<int>(engine() % 8), static_cast<double>(engine() % 100)};

    std::vector<int> nodes = in_order(seats);
    const std::vector<int> found = place_by_traffic(traffic, seats);
    ASSERT_THAT(found, testing::UnorderedElementsAreArray(nodes));
    const double cut = traffic_between_nodes(traffic, found);
    double least = traffic_between_nodes(traffic, nodes);
    EXPECT_LE(cut, least);
    while (std::ranges::next_permutation(nodes).found) least = std::min(least, traffic_between_nodes(traffic, nodes));
    optimal += cut == least ? 1 : 0;
  }
  EXPECT_GE(optimal, trials * 95 / 100);
}

TEST(RankPlacement, FindsTheSquaresOfAShuffledGrid) {
  constexpr int side = 16;
  Dice dice(1);
  const std::vector<int> rank_at = permutation(dice, side * side);
  std::vector<PairTraffic> traffic;
  for (int cell = 0; cell < side * side; ++cell) {
    if (cell % side > 0) traffic.push_back({rank_at[cell], rank_at[cell - 1], 1});
    if (cell >= side) traffic.push_back({rank_at[cell], rank_at[cell - side], 1});
  }
  const double of_squares = 2 * 3 * side;
  EXPECT_LE(traffic_between_nodes(traffic, place_by_traffic(traffic, std::vector(16, 16))), 1.15 * of_squares);
}

}  // namespace
}  // namespace halocline::test
