// Many exchanges, and very large ones.

#include <cstdlib>
#include <fstream>
#include <thread>

#include <halocline/base/statistics.hpp>
#include <halocline/comm/halo.hpp>

#include "support/helpers.hpp"
#include "support/world.hpp"

namespace halocline::test {
namespace {

/// Mostly nothing or about a cache miss, where races hide; now and then long enough for a waiting peer to sleep.
void dawdle(Dice& dice) {
  const int draw = dice.below(100'000);
  if (draw == 0) return std::this_thread::sleep_for(std::chrono::milliseconds(8));
  if (draw < 100) return std::this_thread::sleep_for(std::chrono::microseconds(draw));
  if (draw % 2 == 0) return;
  for (const Stopwatch watch; watch.seconds() < draw % 1000 * 1e-9;) {
  }
}

/// Every value of every face differs from step to step, and a face spans several cache lines.
Index stale_or_torn(Index steps, Transport transport) {
  constexpr Index width = 21;
  const Index rank = world().rank();
  const Index ranks = world().size();
  const Grid<2> grid(world(), {ranks, width}, {.halo_width = {1, 0}, .periodic = true, .blocks = {ranks, 1}});
  const auto u = grid.make_field<Index>("u");
  Halo halo(grid, u, {.transport = transport});
  const auto value = [&](Index step, Index owner, Index j) {
    return (step * ranks + (owner + ranks) % ranks) * width + j;
  };
  Dice dice(world().rank());
  Index wrong = 0;
  for (Index step = 1; step <= steps; ++step) {
    for (Index j = 0; j < width; ++j) u(1, j) = value(step, rank, j);
    dawdle(dice);
    auto exchange = halo.start(u);
    dawdle(dice);
    exchange.finish();
    for (Index j = 0; j < width; ++j)
      wrong += u(0, j) != value(step, rank - 1, j) || u(2, j) != value(step, rank + 1, j) ? 1 : 0;
    if (step % 7 != 0) continue;
    halo.accumulate(Reduction::sum, u);
    for (Index j = 0; j < width; ++j) wrong += u(1, j) != 3 * value(step, rank, j) ? 1 : 0;
  }
  return wrong;
}

TEST(Endurance, AMillionExchangesWithRandomDelays) {
  const bool one_node = world().topology().nodes.size() == 1;  // a virtual network is a hundred times slower
  EXPECT_EQ(stale_or_torn(one_node ? 1'000'000 : 20'000, Transport::window), 0);
}

TEST(Endurance, ManyExchangesByMessage) { EXPECT_EQ(stale_or_torn(10'000, Transport::message), 0); }

double available_bytes() {
  std::ifstream lines("/proc/meminfo");
  std::string word;
  while (lines >> word && word != "MemAvailable:") {
  }
  double kibibytes = 0;
  lines >> kibibytes;
  double limit = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> limit ? std::min(limit, kibibytes * 1024) : kibibytes * 1024;
}

TEST(Endurance, AMessagePastTwoGibibytes) {
  constexpr Index cells = (Index{1} << 31) + 12'345;
  if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  if (world().all_reduce(available_bytes(), Reduction::min) < 6.0 * cells) GTEST_SKIP() << "needs 13 GB of memory";
  // Rank 1 has one cell, and all of rank 0's as its ghosts.
  const Grid<1> grid(world(), {cells + 1},
                     {.ghosts_past_edges = false, .lower_width = cells, .upper_width = 0, .block_sizes = {{cells, 1}}});
  const auto u = grid.make_field<std::uint8_t>("u");
  constexpr Index stride = 4093;  // every page, and the last cell
  for (const Transport transport : {Transport::message, Transport::window}) {
    const auto value = [&](Index i) { return static_cast<std::uint8_t>(1 + i % 251 + static_cast<Index>(transport)); };
    for (Index i = cells - 1; i >= 0 && world().rank() == 0; i -= stride) u(i) = value(i);
    Halo halo(grid, u, {.transport = transport});
    halo.exchange(u);
    Index wrong = 0;
    for (Index i = cells - 1; i >= 0; i -= stride) wrong += u(i) == value(i) ? 0 : 1;
    EXPECT_EQ(wrong, 0) << name_of(transport);
  }
}

TEST(Endurance, GatheredTextsPastTwoGibibytesInAll) {
  constexpr std::size_t bytes = (std::size_t{1} << 30) + 12'345;
  if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  if (world().all_reduce(available_bytes(), Reduction::min) < 8.0 * bytes) GTEST_SKIP() << "needs 9 GB of memory";
  const std::vector<std::string> parts = world().all_gather(std::string(bytes + world().rank(), "ab"[world().rank()]));
  for (const std::size_t rank : {0, 1}) {
    EXPECT_EQ(parts[rank].size(), bytes + rank);
    EXPECT_EQ(parts[rank].find_first_not_of("ab"[rank]), std::string::npos);
  }
}

}  // namespace
}  // namespace halocline::test
