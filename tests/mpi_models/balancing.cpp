#include <numeric>

#include <halocline/mpi_models/balancing.hpp>

#include "support/round_machine.hpp"

namespace halocline::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<RankLoad> even_loads(int ranks, Index chunks, const std::function<double()>& seconds = [] { return 1; }) {
  std::vector<RankLoad> loads(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    for (Index id = even_cut(chunks, ranks, rank); id < even_cut(chunks, ranks, rank + 1); ++id)
      loads[rank].chunks.push_back({id, seconds(), 10});
  }
  return loads;
}

std::vector<ChunkMove> play(BalancePolicy policy, std::vector<RankLoad>& loads, Index round = 0) {
  return play_round(policy, loads, round, place({static_cast<int>(loads.size()), 1, 1}));
}

std::vector<double> seconds_of(const std::vector<RankLoad>& loads) {
  std::vector<double> seconds;
  for (const RankLoad& load : loads) seconds.push_back(load.seconds());
  return seconds;
}

TEST(Balancing, NoChunkIsLostAndOrderedRunsStayInOrder) {
  std::size_t moves = 0;
  for (int seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    const int ranks = 1 + dice.below(12);
    const Index chunks = dice.between(0, 80);
    const BalancePolicy policy = seed % 2 == 0 ? BalancePolicy::ordered : BalancePolicy::unordered;
    std::vector<RankLoad> loads = even_loads(ranks, chunks, [&] { return dice.below(4) * dice.unit(); });
    for (Index round = 0; round < 10; ++round) {
      for (RankLoad& load : loads) load = {load.chunks, 0.1 + dice.unit(), dice.below(2) * 20 * dice.unit()};
      for (const ChunkMove& move : play(policy, loads, round))
        moves += std::abs(move.to - move.from) == 1 ? 1 : 1 << 30;
      std::vector<Index> ids;
      for (int rank = 0; rank < ranks; ++rank) {
        EXPECT_EQ(loads[rank].chunks.empty(), rank >= chunks) << seed;
        for (const ChunkLoad& chunk : loads[rank].chunks) ids.push_back(chunk.id);
      }
      if (policy == BalancePolicy::unordered) std::ranges::sort(ids);
      std::vector<Index> all(chunks);
      std::iota(all.begin(), all.end(), 0);
      ASSERT_EQ(ids, all) << seed;
    }
  }
  EXPECT_THAT(moves, testing::AllOf(testing::Gt(1000U), testing::Lt(1U << 30)));
}

TEST(Balancing, ASteadyLoadSettlesWithNeighboursWithinTwoChunks) {
  for (int seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    const int ranks = 2 + dice.below(15);
    std::vector<RankLoad> loads = even_loads(ranks, Index{100} * ranks);
    for (RankLoad& load : loads) load = {load.chunks, 0.5 + 0.5 * dice.unit(), 80 * dice.unit()};
    Index round = 0;
    while (round < 1000 && !play(BalancePolicy::ordered, loads, round).empty()) ++round;
    EXPECT_LT(round, 1000) << seed;
    const std::vector<double> seconds = seconds_of(loads);
    EXPECT_LT(spread_of(seconds).sigma, 0.05) << seed;
    for (int rank = 1; rank < ranks; ++rank) EXPECT_LE(std::abs(seconds[rank] - seconds[rank - 1]), 2 / 0.5) << seed;
  }
}

TEST(Balancing, ADrainedRankTakesWorkBack) {
  std::vector<RankLoad> loads = even_loads(3, 30);
  const auto settle = [&](double speed) {
    loads[1].speed = speed;
    for (int round = 0; round < 10; ++round) play(BalancePolicy::ordered, loads);
    return loads[1].chunks.size();
  };
  EXPECT_EQ(settle(0.01), 1);
  EXPECT_THAT(settle(1), testing::AllOf(testing::Ge(9U), testing::Le(11U)));
}

TEST(Balancing, HalfACoreGetsAThirdOfTheWorkInOneRound) {
  std::vector<RankLoad> loads = even_loads(2, 30);
  loads[0].speed = 0.5;
  play(BalancePolicy::ordered, loads);
  EXPECT_EQ(loads[0].chunks.size(), 10);
}

TEST(Balancing, BothPoliciesMoveTheSameLoads) {
  std::vector<RankLoad> ordered = even_loads(8, 64);
  for (int rank = 0; rank < 8; ++rank) ordered[rank].background_seconds = rank * rank % 11;
  std::vector<RankLoad> unordered = ordered;
  EXPECT_THAT(play(BalancePolicy::none, ordered), IsEmpty());
  for (Index round = 0; round < 5; ++round) {
    EXPECT_EQ(play(BalancePolicy::ordered, ordered, round).size(),
              play(BalancePolicy::unordered, unordered, round).size());
    EXPECT_EQ(seconds_of(ordered), seconds_of(unordered));
  }
}

TEST(Balancing, AMoveMustGainMoreThanItsMechanismCosts) {
  const Machine machine = round_machine();
  const auto moves = [&](Layout layout) {
    std::vector<RankLoad> loads = even_loads(2, 8, [] { return 5; });
    loads[0].background_seconds = 10;
    return play_round(BalancePolicy::ordered, loads, 0, place(layout), &machine).size();
  };
  EXPECT_EQ(moves({1, 2, 1}), 1);  // it gains 5 s, for 2
  EXPECT_EQ(moves({2, 1, 1}), 0);  // for 20
}

TEST(Balancing, NoiseThatIsKnownCausesFewMoves) {
  Machine machine = round_machine();
  machine.links[Mechanism::shared].one_way.segments = {{0, 0.01, 0}};
  const auto moves = [&](double known_noise) {
    Dice dice(1);
    std::vector<RankLoad> loads = even_loads(2, 64);
    std::size_t count = 0;
    for (Index round = 0; round < 500; ++round) {
      for (RankLoad& load : loads) load = {load.chunks, 1 + 0.1 * std::sqrt(12) * (dice.unit() - 0.5), 0, known_noise};
      count += play_round(BalancePolicy::ordered, loads, round, place({1, 2, 1}), &machine).size();
    }
    return count;
  };
  EXPECT_LT(2 * moves(0.1), moves(0));
}

TEST(Balancing, WorkSpreadsBeyondTheNeighbourOfADrainedRank) {
  std::vector<RankLoad> loads = even_loads(8, 128);
  loads[0].background_seconds = 80;
  for (int round = 0; round < 40; ++round) play(BalancePolicy::ordered, loads);
  EXPECT_EQ(loads[0].chunks.size(), 1);
  EXPECT_LE(loads[1].chunks.size(), 21);
}

TEST(Balancing, LightChunksDoNotShieldHeavyOnes) {
  const RankLoad own{{{0, 4}, {1, 4}, {2, 0}}};
  EXPECT_THAT(choose_moves(BalancePolicy::ordered, own, {std::nullopt, NeighbourLoad{}}, 0)[1], ElementsAre(2, 1));
}

TEST(Balancing, DeltaTellsScatteredImbalanceFromRegions) {
  const LoadSpread scattered = spread_of(std::vector<double>{1, 3, 1, 3, 1, 3, 1, 3});
  const LoadSpread regions = spread_of(std::vector<double>{1, 1, 1, 1, 3, 3, 3, 3});
  EXPECT_DOUBLE_EQ(scattered.sigma, 0.5);
  EXPECT_DOUBLE_EQ(regions.sigma, 0.5);
  EXPECT_DOUBLE_EQ(scattered.delta, std::sqrt(6.0 / 9 / 8) / 2);
  EXPECT_DOUBLE_EQ(regions.delta, std::sqrt((6 + 2.0 / 9) / 8) / 2);
}

}  // namespace
}  // namespace halocline::test
