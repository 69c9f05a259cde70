#include <cmath>
#include <set>
#include <sstream>
#include <thread>

#include <fmt/format.h>

#include <halocline/comm/grid.hpp>
#include <halocline/comm/output.hpp>
#include <halocline/comm/reproducible_sum.hpp>
#include <halocline/comm/timers.hpp>

#include "support/helpers.hpp"
#include "support/world.hpp"

namespace halocline::test {
namespace {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)

TEST(Output, OneRankSpeaksAndTheStreamComesBack) {
  std::ostringstream stream;
  const int last = world().size() - 1;
  {
    const auto output = Output::from_one_rank(world(), last, stream);
    stream << "one " << 1 << std::endl << "unfinished";
    const auto all = Output::from_all_ranks(world(), stream);
    stream << "a\n\nb\n";
  }
  stream << "after";
  const std::string all = fmt::format("[{0}] a\n[{0}] \n[{0}] b\n", world().rank());
  EXPECT_EQ(stream.str(), (world().rank() == last ? "one 1\n" + all + "unfinished\n" : all) + "after");
  EXPECT_THAT(message_of([] { const auto output = Output::from_one_rank(world(), 99); }),
              testing::HasSubstr("rank 99"));
}

TEST(Output, ThreadsLinesStayWhole) {
  constexpr int threads = 4;
  constexpr int lines = 500;
  std::ostringstream stream;
  {
    const auto output = Output::from_all_ranks(world(), stream);
    std::vector<std::jthread> writers(threads);
    for (int thread = 0; thread < threads; ++thread) {
      writers[thread] = std::jthread([&, thread] {
        for (int line = 0; line < lines; ++line) {
          stream << "thread " << thread;
          std::this_thread::yield();
          stream << " line " << line << '\n';
        }
      });
    }
  }
  std::multiset<std::string> expected;
  for (int i = 0; i < threads * lines; ++i)
    expected.insert(fmt::format("[{}] thread {} line {}", world().rank(), i / lines, i % lines));
  std::multiset<std::string> written;
  std::istringstream text(stream.str());
  for (std::string line; std::getline(text, line);) written.insert(line);
  EXPECT_TRUE(written == expected);
}

TEST(Output, GatheredLinesAreInRankOrder) {
  std::string expected;
  for (int rank = 0; rank < world().size(); rank += 2) expected += fmt::format("[{0}] a\n[{0}] b\n", rank);
  EXPECT_EQ(gather_lines(world(), world().rank() % 2 == 0 ? "a\nb" : ""), expected);
}

TEST(Timers, SummariseOverTheRanksThatTimedEachName) {
  Timers timers(world());
  const bool last = world().rank() == world().size() - 1;
  for (int call = 0; call < (last ? 2 : 1); ++call) {
    const auto scope = timers.time("work");
    if (last) std::this_thread::sleep_for(20ms);
  }
  if (last) timers.time("only the last").stop();
  const auto running = timers.time("still running");

  const std::vector<TimerSummary> rows = timers.summary();
  const std::string report = timers.report();
  ASSERT_EQ(rows.size(), 2U);
  const TimerSummary& work = rows[0];
  EXPECT_EQ(std::tuple(work.name, work.ranks, work.calls), std::tuple("work", world().size(), 2));
  EXPECT_GE(work.max_seconds, 0.04);
  EXPECT_GE(work.mean_seconds * work.ranks, (work.max_seconds + (work.ranks - 1) * work.min_seconds) * (1 - 1e-12));
  EXPECT_LE(work.mean_seconds * work.ranks, (work.min_seconds + (work.ranks - 1) * work.max_seconds) * (1 + 1e-12));
  EXPECT_EQ(std::tuple(rows[1].ranks, rows[1].slowest_rank), std::tuple(1, world().size() - 1));
  EXPECT_EQ(rows[1].min_seconds, rows[1].max_seconds);
  EXPECT_EQ(std::ranges::count(rows[1].seconds_by_rank, 0.0), world().size() - 1);
  EXPECT_EQ(rows[1].seconds_by_rank.back(), rows[1].max_seconds);
  EXPECT_THAT(report, testing::HasSubstr("\nonly the last"));
}

TEST(Timers, ASynchronisedOneStartsWhenAllRanksHaveCome) {
  const auto now = [] {
    return std::int64_t{std::chrono::steady_clock::now().time_since_epoch().count()};
  };  // of one host
  Timers timers(world());
  if (world().rank() == 0) std::this_thread::sleep_for(30ms);
  const std::int64_t came = now();
  const auto scope = timers.time_synchronised("step");
  const std::int64_t started = now();
  EXPECT_GE(started, world().all_reduce(came, Reduction::max));
}

/// Pairs that cancel, of wildly different sizes, and then ones.
double term(Index i, Index count) {
  if (i >= count / 3 * 2) return 1;
  const Index pair = i % (count / 3);
  return std::ldexp(i == pair ? 1.0 / 3 : -1.0 / 3, static_cast<int>(pair * 37 % 1800) - 900);
}

TEST(Reductions, SeveralSumsAddUpAtOnceAndStayExact) {
  std::array<ExactSum, 2> sums;
  (sums[0] += 0x1p100) += world().rank();
  sums[1] += -0.25;
  world().add_up(sums);
  const int ranks = world().size();
  EXPECT_EQ((sums[0] += -0x1p100 * ranks).value(), ranks * (ranks - 1) / 2.0);
  EXPECT_EQ(sums[1].value(), -0.25 * ranks);
}

TEST(Reductions, ASumIsExactInAnyLayout) {
  const Grid<3> cube(world(), {9, 11, 20});
  const Point origin = cube.padded_block().lo;
  EXPECT_EQ(reproducible_sum(world(), "cube", cube.owned(),
                             [=](Index i, Index j, Index k) {
                               return term(ravel({origin[0] + i, origin[1] + j, origin[2] + k}, {9, 11, 20}), 1980);
                             }),
            660);
  const Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace> all_on_rank_0(0, world().rank() == 0 ? 30'000 : 0);
  EXPECT_EQ(reproducible_sum(world(), "line", all_on_rank_0, [](Index i) { return term(i, 30'000); }), 10'000);
}

TEST(Reductions, ExtremesDoNotDependOnWhoHasWhich) {
  for (int odd = 0; odd < world().size(); ++odd) {
    const auto reduced = [&](double one, double others, Reduction reduction) {
      return world().all_reduce(world().rank() == odd ? one : others, reduction);
    };
    EXPECT_TRUE(std::isnan(reduced(NAN, -HUGE_VAL, Reduction::min)) && std::isnan(reduced(-NAN, 1, Reduction::max)));
    EXPECT_TRUE(std::signbit(reduced(-0.0, 0.0, Reduction::min)) && !std::signbit(reduced(0.0, -0.0, Reduction::max)));
    EXPECT_EQ(reduced(-2, -1, Reduction::min), -2);
    EXPECT_EQ(reduced(-1, -2, Reduction::max), -1);
    const std::uint64_t large = ~std::uint64_t{0};
    EXPECT_EQ(world().all_reduce(world().rank() == odd ? large : 1, Reduction::max), large);
    EXPECT_EQ(world().all_reduce(world().rank() == odd ? 1 : large, Reduction::min), 1U);
  }
}

}  // namespace
}  // namespace halocline::test
