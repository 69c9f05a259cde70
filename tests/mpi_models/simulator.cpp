#include <halocline/mpi_models/simulator.hpp>

#include "support/round_machine.hpp"

namespace halocline::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

std::vector<Program> exchange_during(double units) {
  const auto with = [&](int peer) { return Program{op::Receive{peer}, op::Send{peer, 10}, work(units), op::Wait{}}; };
  return {with(1), with(0)};
}

TEST(Simulator, SplitsTheSlowestRanksTime) {
  const Prediction prediction =
      predict({{work(5), op::Send{1, 10}}, {work(2), op::Receive{0}, op::Wait{}, work(1)}}, 1);
  EXPECT_EQ(prediction.seconds, 26);
  EXPECT_EQ(prediction.split.compute, 3);
  EXPECT_EQ(prediction.split.waiting, 3);
  EXPECT_EQ(prediction.split.transfer[Mechanism::network], 20);
  EXPECT_EQ(prediction.traffic[Mechanism::network], (Transfers{1, 10}));
}

TEST(Simulator, ComputationHidesTheNetworkButNotTheNodesOwnCopies) {
  EXPECT_EQ(predict(exchange_during(15), 1).seconds, 20);
  EXPECT_EQ(predict(exchange_during(30), 1).seconds, 30);
  EXPECT_EQ(predict(exchange_during(30), 2).seconds, 32);
  EXPECT_EQ(predict(exchange_during(15), 2, {.homogeneous = true}).seconds, 20);
}

TEST(Simulator, TagsAndOutlastingLetMessagesOvertake) {
  const Program sender{op::Send{.peer = 1, .bytes = 10, .tag = 2}, work(100), op::Wait{},
                       op::Send{.peer = 1, .bytes = 10, .tag = 1}};
  const auto seconds = [&](int outlasts) {
    const op::Receive late{.peer = 0, .tag = 1, .outlasts = outlasts};
    return predict({sender, {late, op::Receive{0, 2}, op::Wait{}, work(50), op::Wait{}}}, 1).seconds;
  };
  EXPECT_EQ(seconds(0), 170);
  EXPECT_EQ(seconds(1), 120);
}

TEST(Simulator, ACollectiveThatDoesNotBlockHoldsUpOnlyThoseWhoAwaitIt) {
  const auto part = [](int awaits) {
    return op::Collective{op::Collective::Kind::broadcast, {0, 3}, 10, false, 0, awaits};
  };
  const auto seconds = [&](int awaits) {
    const op::Wait wait;
    return predict({{work(1), part(op::Collective::no_one), wait},
                    {part(awaits), work(3), wait, work(100)},
                    {work(50), part(op::Collective::no_one)}},
                   3)
        .seconds;
  };
  constexpr double two_rounds = 4;
  EXPECT_EQ(seconds(op::Collective::everyone), 50 + two_rounds + 100);
  EXPECT_EQ(seconds(0), 1 + two_rounds + 100);
  EXPECT_EQ(seconds(op::Collective::no_one), 3 + 100);
}

TEST(Simulator, ASynchronousSendWaitsForItsReceive) {
  const auto seconds = [](bool synchronous) {
    const op::Send send{.peer = 1, .bytes = 10, .synchronous = synchronous};
    return predict({{send, op::Wait{}, work(100)}, {work(50), op::Receive{0}, op::Wait{}}}, 1).seconds;
  };
  EXPECT_EQ(seconds(false), 100);
  EXPECT_EQ(seconds(true), 50 + 20 + 100);
}

TEST(Simulator, AListedGroupMeetsOnlyItsOwnRanks) {
  const op::Group group{.count = 2, .listed = std::make_shared<std::vector<int>>(std::vector{3, 0})};
  for (const auto kind : {op::Collective::Kind::all_gather, op::Collective::Kind::all_to_all}) {
    const op::Collective both{kind, group, 10};
    EXPECT_EQ(predict({{both, work(1)}, {work(9)}, {}, {work(5), both}}, 2).seconds, 5 + 20 + 1);
  }
}

TEST(Simulator, CrossingMessagesUseTheExchangeCurve) {
  EXPECT_THAT(predict(exchange_during(0), 1).assumptions, Contains(HasSubstr("two messages that cross")));
  Machine machine = round_machine();
  machine.links[Mechanism::network].exchange = Curve{.segments = {{0, 10, 2}}};
  EXPECT_EQ(predict(exchange_during(0), 1, {}, machine).seconds, 30);
  EXPECT_EQ(predict({{op::Send{1, 10}}, {op::Receive{0}, op::Wait{}}}, 1, {}, machine).seconds, 20);
}

TEST(Simulator, TheNetworksOverheadCannotHide) {
  Machine machine = round_machine();
  machine.links[Mechanism::network].overhead = Curve{.segments = {{0, 4, 0}}};
  EXPECT_EQ(predict(exchange_during(30), 1, {}, machine).seconds, 34);
  EXPECT_EQ(predict(exchange_during(15), 1, {}, machine).seconds, 20);
}

TEST(Simulator, MessagesQueueForTheReceiversLink) {
  EXPECT_EQ(predict({{op::Receive{1}, op::Receive{2}, op::Wait{}}, {op::Send{0, 10}}, {op::Send{0, 10}}}, 1).seconds,
            30);
}

TEST(Simulator, ACollectiveWaitsForItsGroupAlone) {
  const op::Collective even{op::Collective::Kind::all_reduce, {.first = 0, .count = 3, .stride = 2}, 10};
  const Prediction prediction = predict({{even}, {work(46)}, {work(7), even}, {}, {even}, {}}, 2);
  EXPECT_EQ(prediction.seconds, 7 + 2 * 20);
  EXPECT_EQ(prediction.traffic, Traffic{});
}

TEST(Simulator, WorkSecondsReplaceTheComputeCost) {
  EXPECT_EQ(predict({{work(75)}, {work(25)}}, 1, {.work_seconds = 8}, Machine{}).seconds, 6);
}

TEST(Simulator, SaysHowToGetWhatIsMissing) {
  EXPECT_THAT(message_of([] { predict({{work(1)}}, 1, {}, Machine{}); }), HasSubstr("--work-seconds"));
  Machine machine = round_machine();
  machine.links.erase(Mechanism::network);
  EXPECT_EQ(predict(exchange_during(0), 2, {}, machine).seconds, 2);
  EXPECT_THAT(message_of([&] { predict(exchange_during(0), 1, {}, machine); }), HasSubstr("no 'network' link"));
}

TEST(Simulator, ReportsABrokenSchedule) {
  const auto first_wait = [](int peer) { return Program{op::Receive{peer}, op::Wait{}, op::Send{peer, 1}}; };
  EXPECT_THAT(message_of<Error>([&] { predict({first_wait(1), first_wait(0)}, 1); }), HasSubstr("deadlocks"));
  EXPECT_THAT(message_of<Error>([] { predict({{op::Send{1, 1}}, {}}, 1); }), HasSubstr("no rank has waited"));
  EXPECT_THAT(message_of<Error>([] { predict({{op::Send{2, 1}}, {}}, 1); }), HasSubstr("from 0 to 2"));
}

/// A chain of uneven ranks, with overlapped exchanges or shifts, perhaps an inner repeat and a collective.
std::vector<Program> random_chain(Dice& dice, int ranks, std::int64_t iterations) {
  const bool shifts = dice.coin();
  const bool reduces = dice.below(4) == 0;
  const std::int64_t inner = dice.between(1, 3);
  std::vector<Program> programs(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    Program step;
    for (const int side : {1, -1}) {
      if (rank + side >= 0 && rank + side < ranks) step.emplace_back(op::Receive{rank + side});
      if (rank - side >= 0 && rank - side < ranks) step.emplace_back(op::Send{rank - side, dice.between(1, 30)});
      if (shifts) step.emplace_back(op::Wait{});
    }
    step.insert(step.end(), {work(40 * dice.unit()), op::Wait{}, work(5 * dice.unit())});
    Program body{op::Repeat{inner, step}};
    if (reduces) body.emplace_back(op::Collective{.group = {.count = ranks}});
    programs[rank] = {work(300 * dice.unit()), op::Repeat{iterations, body}, op::Repeat{7, step}};
  }
  return programs;
}

TEST(Simulator, ExtrapolationEqualsFullUnrolling) {
  for (int seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    const int ranks_per_node = 1 + dice.below(3);
    const int ranks = ranks_per_node * (1 + dice.below(4));
    const auto programs = random_chain(dice, ranks, dice.between(1, 700));
    Machine machine = round_machine();
    if (dice.below(8) == 0) machine.links[Mechanism::network].node_link = Curve{.segments = {{0, 0, 2 * dice.unit()}}};
    if (dice.coin()) machine.links[Mechanism::network].eager_bytes = dice.between(0, 30);
    const Prediction fast = predict(programs, ranks_per_node, {}, machine);
    const Prediction full = predict(programs, ranks_per_node, {.extrapolate = false}, machine);
    ASSERT_NEAR(fast.seconds, full.seconds, 1e-9 * full.seconds) << "seed " << seed;
    ASSERT_NEAR(fast.split.total(), fast.seconds, 1e-9 * full.seconds) << "seed " << seed;
    ASSERT_EQ(fast.traffic, full.traffic);
  }
}

TEST(Simulator, ATrillionIterationsEnd) {
  std::vector<Program> programs;
  for (const Program& body : exchange_during(30)) programs.push_back({op::Repeat{1'000'000'000'000, body}});
  EXPECT_DOUBLE_EQ(predict(programs, 1).seconds, 30e12);
}

TEST(Simulator, ALargeJobThatIsSlowToSettleKeepsItsPaceAndSaysSo) {
  Dice dice(11);
  const auto programs = random_chain(dice, 4000, 1500);
  const Prediction fast = predict(programs, 4);
  EXPECT_THAT(fast.assumptions, Contains(HasSubstr("pace")));
  EXPECT_NEAR(fast.seconds / predict(programs, 4, {.extrapolate = false}).seconds, 1, 0.002);
}

TEST(Estimate, EqualsTheSimulationWhereRanksAreAlike) {
  for (const int ranks_per_node : {1, 2}) {
    std::vector<Program> programs;
    for (const Program& body : exchange_during(15)) programs.push_back({op::Repeat{9, body}});
    const Schedule schedule{2, 1, [&](int rank) { return programs[rank]; }};
    EXPECT_DOUBLE_EQ(estimate_in_step(schedule, 0, place({2 / ranks_per_node, ranks_per_node, 1}), round_machine()),
                     predict(programs, ranks_per_node).seconds);
  }
}

}  // namespace
}  // namespace halocline::test
