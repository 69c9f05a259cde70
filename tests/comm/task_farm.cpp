#include <numeric>

#include <halocline/comm/task_farm.hpp>

#include "support/helpers.hpp"
#include "support/pmpi.hpp"
#include "support/world.hpp"

namespace halocline::test {
namespace {

using testing::HasSubstr;

std::vector<int> numbers(int count) {
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

TEST(TaskFarm, DoesEachTaskOnceByEveryPolicy) {
  TaskFarm farm(world());
  for (int trial = 0; trial < 36; ++trial) {
    const std::vector<int> tasks = numbers(std::array{0, 1, 23}[trial / 12]);
    const FarmOptions options{
        static_cast<FarmPolicy>(trial % 3), {tasks.begin(), tasks.end()}, trial % 2 == 0, trial % 4 < 2};
    std::int64_t done = 0;
    const auto work = [&](int task) {
      ++done;
      if (options.polled) farm.progress();
      return std::vector<int>(task % 5 == 0 ? 30'000 : task, world().rank());  // some are past any eager limit
    };
    const auto outcomes = farm.run(world().rank() == 0 ? tasks : std::vector<int>{}, work, options);
    EXPECT_EQ(world().all_reduce(done, Reduction::sum), std::ssize(tasks));
    EXPECT_EQ(outcomes.size(), world().rank() == 0 ? tasks.size() : 0);
    for (int task = 0; task < std::ssize(outcomes); ++task) {
      EXPECT_EQ(outcomes[task].result, std::vector<int>(task % 5 == 0 ? 30'000 : task, outcomes[task].rank));
      EXPECT_TRUE(outcomes[task].rank > 0 || options.master_works || world().size() == 1);
    }
  }
}

TEST(TaskFarm, LongestFirstStartsWithTheDearest) {
  std::vector<int> order;
  const std::vector<int> tasks = numbers(20);
  const auto work = [&](int task) { return order.emplace_back(task); };
  static_cast<void>(TaskFarm(world()).run(tasks, work, {FarmPolicy::longest_first, {tasks.begin(), tasks.end()}}));
  EXPECT_TRUE(std::ranges::is_sorted(order, std::greater()));
  EXPECT_GE(order.at(0), 20 - world().size());
}

TEST(TaskFarm, ReportsFailuresAndKeepsTheOtherResults) {
  const std::vector<std::string> tasks{"1", "x", "", "44", "throw"};
  const auto outcomes = TaskFarm(world()).run(tasks, [](const std::string& text) {
    if (text == "throw") throw 1;
    if (text.empty()) throw std::runtime_error("nothing to read");
    return std::stoi(text);
  });
  if (world().rank() != 0) return;
  EXPECT_EQ(outcomes[0].result, 1);
  EXPECT_EQ(outcomes[3].result, 44);
  EXPECT_EQ(outcomes[2].failure, "nothing to read");
  for (const int task : {1, 2, 4}) EXPECT_TRUE(!outcomes[task].result && !outcomes[task].failure.empty());
}

TEST(TaskFarm, EveryRankHearsOfCostsThatDoNotFit) {
  TaskFarm farm(world());
  const auto run = [&] { static_cast<void>(farm.run(numbers(3), std::negate(), {FarmPolicy::longest_first, {1}})); };
  EXPECT_THAT(message_of(run), HasSubstr("each of 3 tasks"));
  EXPECT_EQ(farm.run(numbers(3), std::negate()).size(), world().rank() == 0 ? 3 : 0);
}

TEST(TaskFarm, SendsWhatItsScheduleSays) {
  TaskFarm farm(world());
  const FarmOptions options{.policy = FarmPolicy::fixed};
  seen_by_pmpi = {};
  static_cast<void>(farm.run(numbers(17), [](int task) { return 0.5 * task; }, options));
  Transfers counted;
  for (const Mechanism mechanism : all_mechanisms) counted += farm.traffic()[mechanism];
  Transfers planned;
  const FarmLoad load{"work", std::vector(17, 1.0), 0, sizeof(int), sizeof(double)};
  for (const Operation& operation : farm_schedule(load, world().size(), options).program_of(world().rank())) {
    if (const auto* send = std::get_if<op::Send>(&operation)) planned += {1, static_cast<std::uint64_t>(send->bytes)};
  }
  EXPECT_EQ(counted, planned);
  EXPECT_EQ(counted, seen_by_pmpi);
}

}  // namespace
}  // namespace halocline::test
