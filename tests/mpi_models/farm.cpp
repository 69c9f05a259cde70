#include <algorithm>
#include <numeric>
#include <random>

#include <halocline/base/statistics.hpp>
#include <halocline/mpi_models/farm.hpp>

#include "support/round_machine.hpp"

namespace halocline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<double> lognormal_times(unsigned seed, std::size_t count) {
  std::mt19937_64 engine(seed);
  std::lognormal_distribution<double> draw(0, 0.5);
  std::vector<double> times(count);
  for (double& time : times) time = draw(engine);
  return times;
}

/// Each task in turn goes to the worker that is free first.
double list_schedule(const std::vector<double>& times, int workers) {
  std::vector<double> free_at(workers);
  for (const double time : times) *std::ranges::min_element(free_at) += time;
  return std::ranges::max(free_at);
}

TEST(Farm, DynamicAndLongestFirstAreListSchedules) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::vector<double> times = lognormal_times(seed, seed % 40);
    const int workers = 1 + static_cast<int>(seed % 7);
    const bool master_works = seed % 2 == 0;
    const int ranks = master_works ? workers : workers + 1;
    FarmOptions options{.master_works = master_works, .polled = true};
    EXPECT_NEAR(play_farm(times, ranks, options).seconds, list_schedule(times, workers), 1e-9) << seed;
    options.policy = FarmPolicy::longest_first;
    options.costs = times;
    const double seconds = play_farm(times, ranks, options).seconds;
    std::ranges::sort(times, std::greater());
    EXPECT_NEAR(seconds, list_schedule(times, workers), 1e-9) << seed;
  }
}

TEST(Farm, StaticDealsEvenRuns) {
  const std::vector<double> times{1, 2, 3, 4, 5, 6};
  const FarmCourse course = play_farm(times, 3, {.policy = FarmPolicy::fixed});
  EXPECT_THAT(course.rank_of, ElementsAre(0, 0, 1, 1, 2, 2));
  EXPECT_EQ(course.seconds, 11);
  EXPECT_THAT(play_farm(times, 3, {.policy = FarmPolicy::fixed, .master_works = false}).rank_of,
              ElementsAre(1, 1, 1, 2, 2, 2));
}

TEST(Farm, AMasterThatCannotAnswerGivesATaskInReserve) {
  EXPECT_EQ(play_farm(std::vector<double>(10, 1.0), 2, {}).seconds, 5);
  EXPECT_EQ(play_farm(std::vector<double>{1, 2, 1, 1, 1, 1, 1}, 2, {}).seconds, 4);
}

TEST(Farm, LongestFirstIsWithinFivePercentOfTheBound) {
  std::vector<double> ratios;
  for (unsigned seed = 0; seed < 101; ++seed) {
    const std::vector<double> times = lognormal_times(seed, 50);
    const double bound = std::max(std::reduce(times.begin(), times.end()) / 8, std::ranges::max(times));
    ratios.push_back(play_farm(times, 9, {FarmPolicy::longest_first, times, false}).seconds / bound);
  }
  std::cout << "longest-first over the bound: median " << median(ratios) << ", worst " << std::ranges::max(ratios)
            << '\n';
  EXPECT_GE(std::ranges::min(ratios), 1);
  EXPECT_LT(median(ratios), 1.05);
}

TEST(Farm, ItsScheduleTakesAsLongWhereMessagesAreFree) {
  Machine machine = round_machine();
  machine.links[Mechanism::network] = {.one_way = {.segments = {{0, 0, 0}}}, .eager_bytes = 100};
  for (unsigned seed = 0; seed < 60; ++seed) {
    const FarmLoad load{"work", lognormal_times(seed, 1 + seed), 0, seed % 2 == 0 ? 8 : 800, 800};
    const FarmOptions options{static_cast<FarmPolicy>(seed % 3), load.units, seed % 4 != 0, seed % 5 != 0};
    const int ranks = 1 + static_cast<int>(seed % 6);
    EXPECT_NEAR(simulate(farm_schedule(load, ranks, options), place({ranks, 1, 1}), machine).seconds,
                play_farm(load.units, ranks, options).seconds, 1e-9)
        << seed;
  }
}

TEST(Farm, RefusesCostsThatDoNotFit) {
  const std::vector<double> times{1, 2};
  EXPECT_THAT(message_of([&] { play_farm(times, 2, {FarmPolicy::longest_first, {1}}); }), HasSubstr("each of 2 tasks"));
  EXPECT_THAT(message_of([&] { play_farm(times, 2, {FarmPolicy::longest_first, {1, NAN}}); }), HasSubstr("task 1"));
}

}  // namespace
}  // namespace halocline::test
