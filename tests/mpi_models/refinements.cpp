// What a ping-pong hides, against sums by hand.

#include <halocline/mpi_models/chain.hpp>

#include "support/round_machine.hpp"

namespace halocline::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using Kind = op::Collective::Kind;

/// The first half of the ranks each send 10 bytes to one of the second.
std::vector<Program> pairs(int count) {
  std::vector<Program> programs(2 * static_cast<std::size_t>(count));
  for (int rank = 0; rank < count; ++rank) {
    programs[rank] = {op::Send{rank + count, 10}, op::Wait{}};
    programs[rank + count] = {op::Receive{rank}, op::Wait{}};
  }
  return programs;
}

Machine with_node_link(double tau) {
  Machine machine = round_machine();
  machine.links[Mechanism::network].node_link = Curve{.segments = {{0, 0, tau}}};
  return machine;
}

Machine with_eager_limit(std::int64_t bytes) {
  Machine machine = round_machine();
  for (auto& entry : machine.links) entry.second.eager_bytes = bytes;
  return machine;
}

TEST(NodeLink, IsSharedByTheNodesRanks) {
  EXPECT_EQ(predict(pairs(4), 4).seconds, 20);
  Machine typical = round_machine();
  typical.typical.link_load = 0.5;
  EXPECT_EQ(predict(pairs(4), 4, {}, typical).seconds, 10 + 4 * 5);
  EXPECT_THAT(predict(pairs(4), 4, {}, typical).assumptions, Contains(HasSubstr("as is typical")));
  EXPECT_EQ(predict(pairs(4), 4, {}, with_node_link(1)).seconds, 10 + 4 * 10);
  EXPECT_EQ(predict(pairs(4), 2, {}, with_node_link(1)).seconds, 10 + 2 * 10);
  EXPECT_EQ(predict(pairs(4), 4, {.homogeneous = true}, with_node_link(1)).seconds, 20);
}

TEST(NodeLink, ThatOnePairCannotFillHasRoomForSeveral) {
  EXPECT_EQ(predict(pairs(2), 2, {}, with_node_link(0.5)).seconds, 20);
  EXPECT_EQ(predict(pairs(4), 4, {}, with_node_link(0.5)).seconds, 30);
}

TEST(NodeLink, IsSharedOnTheWayInToo) {
  const Program receive_first{op::Receive{2}, op::Wait{}};
  const Program receive_second{op::Receive{4}, op::Wait{}};
  const std::vector<Program> programs{receive_first, receive_second, {op::Send{0, 10}}, {}, {op::Send{1, 10}}, {}};
  EXPECT_EQ(predict(programs, 2, {}, with_node_link(1)).seconds, 30);
}

TEST(NodeLink, AShortMessageEndsBeforeALongOne) {
  std::vector<Program> programs = pairs(2);
  programs[1] = {op::Send{3, 100}};
  programs[2].emplace_back(work(1000));
  EXPECT_EQ(predict(programs, 2, {}, with_node_link(1)).seconds, 10 + 2 * 10 + 1000);
}

TEST(NodeLink, EndsEachOfVeryManySizesInItsTurn) {
  constexpr int count = 40'000;
  constexpr double watched = 30'000;
  std::vector<Program> programs = pairs(count);
  for (int rank = 0; rank < count; ++rank) programs[rank] = {op::Send{rank + count, rank + 1}};
  programs[count + static_cast<int>(watched) - 1].emplace_back(work(1e9));
  const double bytes_by_then = watched * (watched - 1) / 2 + (count - watched + 1) * watched;
  EXPECT_NEAR((predict(programs, count, {}, with_node_link(1)).seconds - 1e9) / bytes_by_then, 1, 0.001);
}

TEST(NodeLink, OneRanksMessagesShareItsOwnRate) {
  const Program receive{op::Receive{0}, op::Wait{}};
  EXPECT_EQ(predict({{op::Send{1, 10}, op::Send{2, 10}}, receive, receive}, 1).seconds, 30);
}

TEST(NodeLink, AStreamGoesNoFasterThanTheWire) {
  const std::vector<Program> stream{{op::Repeat{50, {op::Send{1, 10}, op::Wait{}}}},
                                    {op::Repeat{50, {op::Receive{0}, op::Wait{}}}}};
  EXPECT_EQ(predict(stream, 1).seconds, 10 + 50 * 10);
  Machine slower = round_machine();
  slower.links[Mechanism::network].stream = Curve{.segments = {{0, 5, 1}}};
  EXPECT_EQ(predict(stream, 1, {}, slower).seconds, 20 + 49 * 15);
  std::vector<Program> two;
  for (const Program& once : pairs(2)) two.push_back({op::Repeat{50, once}});
  EXPECT_EQ(predict(two, 2, {}, with_node_link(1)).seconds, 10 + 50 * 20);
}

TEST(NodeLink, IsNotSharedByRanksThatSendAtDifferentTimes) {
  std::vector<Program> programs = pairs(2);
  programs[1].insert(programs[1].begin(), work(15));
  EXPECT_NEAR(predict(programs, 2, {}, with_node_link(1)).seconds, 15 + 20, 0.1);
  programs[1][0] = work(4);  // the first has 6 bytes left when the second begins, which has 4 left when that ends
  EXPECT_NEAR(predict(programs, 2, {}, with_node_link(1)).seconds, 10 + 4 + 2 * 6 + 4, 0.1);
}

TEST(NodeLink, AFlowThatIsHeldBackAtOneEndLeavesItsShareOfTheOther) {
  // Three flows enter node 1, at a third each. Node 0 sends one of them, so its other flow gets two thirds.
  std::vector<Program> programs(8);
  for (const auto& [from, to] : {std::pair(0, 2), {4, 2}, {5, 3}, {1, 6}}) {
    programs[from].emplace_back(op::Send{to, 60});
    programs[to].emplace_back(op::Receive{from});
  }
  for (Program& program : programs) program.emplace_back(op::Wait{});
  programs[6].emplace_back(work(200));
  EXPECT_NEAR(predict(programs, 2, {}, with_node_link(1)).seconds, 10 + 90 + 200, 0.2);
}

TEST(NodeLink, WhatBuildsUpInALongRepeatIsAsIfAllWereWrittenOut) {
  // After a long message, senders run ahead of receivers that compute.
  const auto seconds = [](int repeats, int written) {
    std::vector<Program> programs;
    for (const int rank : {0, 1, 2, 3}) {
      const auto step = [&](std::int64_t bytes) {
        return rank < 2 ? Program{op::Send{rank + 2, bytes}, op::Wait{}}
                        : Program{op::Receive{rank - 2}, op::Wait{}, work(15)};
      };
      Program& program = programs.emplace_back(step(2000));
      program.emplace_back(op::Collective{Kind::barrier, {.count = 4}});
      for (int i = 0; i < written; ++i) program.emplace_back(op::Repeat{repeats, step(10)});
    }
    return predict(programs, 2, {}, with_node_link(1)).seconds;
  };
  EXPECT_NEAR(seconds(300, 1) / seconds(1, 300), 1, 0.01);
}

TEST(NodeLink, RanksOutOfStepCostTheSameInAJobOfAnySize) {
  // On each pair of nodes, four ranks take turns on the link, and so never share it.
  const auto seconds = [](int nodes) {
    std::vector<Program> programs;
    for (int rank = 0; rank < 4 * nodes; ++rank) {
      const int peer = rank ^ 4;
      const Program step{op::Receive{peer}, op::Send{peer, 10}, op::Wait{}, work(30)};
      programs.push_back({work(12.0 * (rank % 4)), op::Repeat{20, step}});
    }
    return predict(programs, 4, {}, with_node_link(1)).seconds;
  };
  for (const int nodes : {2, 64, 512, 4096}) EXPECT_NEAR(seconds(nodes) / (36 + 20 * 50), 1, 0.02) << nodes;
}

TEST(Rendezvous, ALongMessageWaitsForItsReceiveAndHoldsUpItsSender) {
  const std::vector<Program> late{{op::Send{1, 10}, op::Wait{}, work(40)}, {work(30), op::Receive{0}, op::Wait{}}};
  EXPECT_EQ(predict(late, 1, {}, with_eager_limit(10)).seconds, 40);
  EXPECT_EQ(predict(late, 1, {}, with_eager_limit(9)).seconds, 30 + 20 + 40);
  EXPECT_EQ(predict(late, 2, {}, with_eager_limit(9)).seconds, 30 + 2 + 40);
}

TEST(Rendezvous, BlockingSendsBeforeReceivesDeadlock) {
  const auto with = [](int peer) { return Program{op::Send{peer, 10}, op::Wait{}, op::Receive{peer}, op::Wait{}}; };
  EXPECT_EQ(predict({with(1), with(0)}, 1, {}, with_eager_limit(10)).seconds, 20);
  EXPECT_THAT(message_of<Error>([&] { predict({with(1), with(0)}, 1, {}, with_eager_limit(9)); }),
              HasSubstr("deadlocks"));
}

TEST(Overlap, NeedsPollingOrALinkThatMovesUnattended) {
  const auto with = [](int peer) {
    return Program{op::Receive{peer}, op::Send{.peer = peer, .bytes = 10, .polled = false}, work(20), op::Wait{}};
  };
  EXPECT_EQ(predict({with(1), with(0)}, 1, {}, with_eager_limit(10)).seconds, 20);
  Machine machine = with_eager_limit(9);
  EXPECT_EQ(predict({with(1), with(0)}, 1, {}, machine).seconds, 40);
  machine.links[Mechanism::network].unattended_overlap = 0.75;
  EXPECT_EQ(predict({with(1), with(0)}, 1, {}, machine).seconds, 25);
}

double collective_seconds(Kind kind, std::int64_t bytes, int nodes, int ranks_per_node,
                          const Machine& machine = round_machine()) {
  const int ranks = nodes * ranks_per_node;
  return predict(std::vector<Program>(ranks, {op::Collective{kind, {.count = ranks}, bytes}}), ranks_per_node, {},
                 machine)
      .seconds;
}

TEST(Collectives, EachRoundGoesByItsOwnLinks) {
  EXPECT_EQ(collective_seconds(Kind::all_reduce, 10, 4, 4), 2 * 2 + 2 * 20);
  EXPECT_EQ(collective_seconds(Kind::all_reduce, 10, 4, 4, with_node_link(1)), 2 * 2 + 2 * 20);  // one rank a node
  EXPECT_EQ(collective_seconds(Kind::all_gather, 10, 4, 4, with_node_link(1)), 2 + 3 + (10 + 40) + (10 + 80));
  EXPECT_EQ(collective_seconds(Kind::broadcast, 10, 4, 4, with_node_link(1)), 2 * 20 + 2 * 2);
  EXPECT_EQ(collective_seconds(Kind::gather, 10, 2, 4), 2 + 3 + 50);
  EXPECT_EQ(collective_seconds(Kind::barrier, 0, 8, 1), 3 * 10);
  EXPECT_EQ(collective_seconds(Kind::all_reduce, 10, 1, 1), 0);
}

TEST(Collectives, LongVectorsTravelInPieces) {
  // Halving and then doubling takes 2 log p beta + 2 (p - 1) / p n tau.
  EXPECT_EQ(collective_seconds(Kind::all_reduce, 8000, 8, 1), 6 * 10 + 14000);
  EXPECT_EQ(collective_seconds(Kind::broadcast, 8000, 8, 1), 6 * 10 + 14000);
}

TEST(Collectives, MeasuredOnesReplaceTheMessagesCost) {
  Machine machine = round_machine();
  Link& network = machine.links[Mechanism::network];
  network.all_reduce = Curve{.segments = {{0, 100, 0}}};
  network.broadcast = Curve{.segments = {{0, 200, 0}}};
  network.gather = Curve{.segments = {{0, 0, 30}}};
  EXPECT_EQ(collective_seconds(Kind::all_reduce, 10, 4, 1, machine), 200);
  EXPECT_EQ(collective_seconds(Kind::broadcast, 10, 4, 1, machine), 400);
  EXPECT_EQ(collective_seconds(Kind::gather, 10, 4, 1, machine), 300 + 600);
}

TEST(Threads, CostADispatchThatGrowsWithTheirLogarithm) {
  Machine machine = round_machine();
  machine.compute["dispatch"] = {{.busy_cores = 2, .seconds_per_unit = 3}};
  const auto with = [&](int threads) {
    return simulate({1, 1, [](int) { return Program{work(10)}; }}, place({1, 1, threads}), machine);
  };
  EXPECT_EQ(with(1).seconds, 10);
  EXPECT_EQ(with(2).seconds, 13);
  EXPECT_DOUBLE_EQ(with(8).seconds, 19);
  EXPECT_DOUBLE_EQ(with(8).dispatch_seconds, 9);
}

TEST(Range, ComesFromTheRepeatsOfAFit) {
  std::vector<Sample> samples;
  for (const std::int64_t bytes : {1, 10, 100, 1000}) {
    for (const double factor : {0.9, 1.0, 1.1}) samples.push_back({bytes, factor * static_cast<double>(5 + bytes)});
  }
  EXPECT_NEAR(fit_curve(samples).noise, 0.1, 1e-12);
}

TEST(Chain, VisitsEachNodeOnceFromRankZero) {
  for (int seed = 0; seed < 100; ++seed) {
    Dice dice(seed);
    const Placement placement = shuffled(dice, place({1 + dice.below(5), 1 + dice.below(5), 1}, 1 + dice.below(2)));
    const Chain chain(placement, [&](int node) { return (node + seed) % 2 == 0; });
    std::vector<int> ranks;
    for (const Station& station : chain.stations()) ranks.insert(ranks.end(), station.begin(), station.end());
    int crossings = 0;
    for (std::size_t i = 1; i < ranks.size(); ++i)
      crossings += placement[ranks[i]].node != placement[ranks[i - 1]].node ? 1 : 0;
    EXPECT_EQ(ranks[0], 0);
    EXPECT_EQ(crossings, node_count(placement) - 1);
    EXPECT_THAT(ranks, testing::UnorderedElementsAreArray(permutation(dice, static_cast<int>(placement.size()))));
  }
}

TEST(Chain, TakesItsFillAndThenThePaceOfItsSlowerPart) {
  const auto seconds = [](Index panels, double work_seconds) {
    const Chain chain(place({5, 1, 1}), [](int) { return false; });
    std::vector<Program> programs(5);
    for (int rank = 0; rank < 5; ++rank)
      append_pipeline(
          chain, rank, {10 * panels, 10}, [&](Index) { return Program{work(work_seconds)}; }, programs[rank]);
    return predict(programs, 1, {}, with_eager_limit(0)).seconds;
  };
  EXPECT_EQ(seconds(7, 50), 4 * 20 + 7 * 50);
  EXPECT_EQ(seconds(7, 5), 4 * 20 + 6 * 20 + 5);
  EXPECT_DOUBLE_EQ(seconds(1'000'000'000, 50), 4 * 20 + 50e9);
}

}  // namespace
}  // namespace halocline::test
