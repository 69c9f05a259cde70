#include <halocline/mpi_models/advice.hpp>

#include "support/round_machine.hpp"

namespace halocline::test {
namespace {

using testing::HasSubstr;

/// Work that divides evenly, and then a sum of 10 bytes. Each core takes a byte of memory.
Advice advise_on(double all_work, const Allowance& allowance, const Machine& machine = round_machine()) {
  const auto job_in = [&](const Layout& layout, const Placement&) {
    const double own = all_work / layout.ranks();
    const Program program{op::Compute{"work", own / layout.threads, 0, own},
                          op::Collective{op::Collective::Kind::all_reduce, {.count = layout.ranks()}, 10}};
    return Job{{layout.ranks(), all_work, [=](int) { return program; }}, [=](int) { return layout.threads; }};
  };
  return advise(job_in, machine, allowance);
}

TEST(Advice, ListsEveryLayoutThatUsesTheCores) {
  for (int seed = 0; seed < 100; ++seed) {
    Dice dice(seed);
    const Allowance allowance{1 + dice.below(64), 1 + dice.below(20), 1 + dice.below(20), 1 + dice.below(8)};
    std::vector<Layout> expected;
    for_each_cell({{1, 1, 1}, {allowance.max_nodes + 1, 21, allowance.max_threads + 1}}, [&](const Point& n) {
      if (n[0] * n[1] * n[2] == allowance.cores && n[1] * n[2] <= allowance.cores_per_node)
        expected.push_back({static_cast<int>(n[0]), static_cast<int>(n[1]), static_cast<int>(n[2])});
    });
    EXPECT_THAT(layouts_for(allowance), testing::UnorderedElementsAreArray(expected));
  }
}

TEST(Advice, RanksByTimeAndMarksTies) {
  Machine machine = round_machine();
  const auto tied = [&] {
    return std::ranges::count(advise_on(200, {.cores = 4}, machine).ranked, true, &Candidate::tied);
  };
  const Advice advice = advise_on(200, {.cores = 4});
  EXPECT_EQ(advice.ranked.front().layout, (Layout{1, 1, 4}));
  EXPECT_EQ(advice.ranked.back().layout, (Layout{4, 1, 1}));
  EXPECT_EQ(limit_of(advice.ranked.front().prediction), "compute");
  EXPECT_EQ(limit_of(advice.ranked.back().prediction), "network");
  EXPECT_EQ(tied(), 1);
  machine.compute["work"][0].noise = 0.1;  // which moves all layouts alike
  EXPECT_EQ(tied(), 1);
  machine.links[Mechanism::shared].one_way.noise = 3;  // the others of one node are 2 and 4 s slower by their messages
  EXPECT_EQ(tied(), 3);
}

TEST(Advice, LeavesOutWhatDoesNotFitOrHasNoPrice) {
  const Advice advice = advise_on(200, {.cores = 4, .memory_bytes_per_node = 2});
  EXPECT_EQ(advice.left_out.size(), 3U);
  EXPECT_THAT(advice.left_out[0].reason, HasSubstr("memory"));
  EXPECT_EQ(advice.ranked.front().layout.nodes, 2);
  EXPECT_EQ(advice.ranked.front().layout_class, LayoutClass::coupled);

  Machine machine = round_machine();
  machine.links.erase(Mechanism::network);
  EXPECT_EQ(advise_on(200, {.cores = 4}, machine).ranked.size(), 3U);
  EXPECT_THAT(message_of([&] { advise_on(200, {.cores = 4, .cores_per_node = 2}, machine); }),
              HasSubstr("no 'network' link"));
  EXPECT_THAT(message_of([] { advise_on(200, {.cores = 7, .max_nodes = 6, .cores_per_node = 4}); }),
              HasSubstr("7 cores"));
}

TEST(Advice, FindsWhereCoresStopPaying) {
  // 3200 / p + 20 log p is 460, 280, 200 and 170 s on 8 to 64 nodes.
  const Advice advice = advise_on(3200, {.cores = 64, .cores_per_node = 1});
  EXPECT_EQ(advice.scaling.front().layout.cores(), 1);
  EXPECT_EQ(advice.scaling.back().layout.cores(), 256);
  EXPECT_EQ(advice.scaling[advice.last_paying].layout.cores(), 32);
}

TEST(Advice, NamesImbalance) {
  const Prediction prediction = predict({{work(30)}, {work(10)}}, 2);
  EXPECT_DOUBLE_EQ(prediction.imbalance, 0.5);
  EXPECT_EQ(limit_of(prediction), "imbalance");
}

}  // namespace
}  // namespace halocline::test
