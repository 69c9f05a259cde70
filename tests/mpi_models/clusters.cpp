// Full nodes and many of them: what ranks share, what operations' times teach, and how sure a prediction is.

#include <cmath>

#include <halocline/mpi_models/cluster.hpp>
#include <halocline/mpi_models/pattern.hpp>
#include <halocline/mpi_models/trend.hpp>

#include "support/round_machine.hpp"

namespace halocline::test {
namespace {

using enum MpiOperation;
using testing::Contains;
using testing::HasSubstr;

constexpr int cores = 16;

/// An invented cluster: 1 ns a byte on a node's link, and switches of 4 nodes with a taper of 3.
double true_seconds(MpiOperation operation, int nodes, double bytes) {
  const double levels = std::log2(nodes);
  if (operation == sendrecv) return (1e-6 + 0.4e-9 * bytes) + (nodes > 1 ? 0.5e-6 + 0.7e-9 * bytes : 0);
  if (operation == allreduce) return 4e-6 + 6e-9 * bytes + levels * 3e-6 + 2e-9 * bytes * (1 - 1.0 / nodes);
  const double tapered = nodes > 4 ? std::max(3.0 * (nodes - 4) / (nodes - 1), 1.0) : 1;
  return 10e-6 * nodes + std::max(0.5e-9 * cores * bytes, 1e-9 * cores * cores * (nodes - 1) * bytes * tapered);
}

Machine logged_up_to(int most_nodes) {
  Machine machine{.cores_per_node = cores};
  for (const MpiOperation operation : {sendrecv, allreduce, alltoall}) {
    for (int nodes = 1; nodes <= most_nodes; nodes *= 2) {
      OperationTimes times{std::string(name_of(operation)), nodes, cores};
      for (std::int64_t bytes = 1; bytes <= 1 << 20; bytes *= 2)
        times.samples.push_back({bytes, true_seconds(operation, nodes, static_cast<double>(bytes))});
      machine.operations.push_back(times);
    }
  }
  return machine;
}

Prediction one_call(MpiOperation operation, int nodes, std::int64_t bytes, const Machine& machine, int ranks = cores) {
  return simulate(pattern_schedule(operation, bytes, nodes * ranks), place({nodes, ranks, 1}), machine);
}

double width_of(const Prediction& prediction) { return prediction.high_seconds / prediction.low_seconds; }

TEST(Operations, AreGivenBackWhereTheyWereTimed) {
  for (const MpiOperation operation : {sendrecv, allreduce, alltoall}) {
    for (const int nodes : {1, 2}) {
      for (const int bytes : {8, 3000, 200'000}) {
        EXPECT_NEAR(one_call(operation, nodes, bytes, logged_up_to(2)).seconds / true_seconds(operation, nodes, bytes),
                    1, 0.12)
            << name_of(operation) << ' ' << nodes << ' ' << bytes;
      }
    }
  }
}

TEST(Operations, GoOnToMoreNodesInARangeThatGrows) {
  const Machine machine = logged_up_to(2);
  for (const MpiOperation operation : {sendrecv, allreduce}) {
    for (const int bytes : {8, 1024, 262'144}) {
      double width = 1;
      for (const int nodes : {4, 16, 64}) {
        const Prediction prediction = one_call(operation, nodes, bytes, machine);
        EXPECT_THAT(true_seconds(operation, nodes, bytes),
                    testing::AllOf(testing::Gt(prediction.low_seconds), testing::Lt(prediction.high_seconds)))
            << name_of(operation) << ' ' << nodes << ' ' << bytes;
        EXPECT_GT(width_of(prediction), std::exchange(width, width_of(prediction)));
      }
    }
  }
}

TEST(Operations, TellOfTheNodesLinkAndTheSwitches) {
  const Machine few = logged_up_to(2);
  EXPECT_NEAR(Cluster(few).node_link().value.segments[0].tau, 1e-9, 0.02e-9);
  EXPECT_EQ(Cluster(few).switches().source, Source::typical);
  const Machine many = logged_up_to(32);
  EXPECT_EQ(Cluster(many).switches().value.nodes, 4);
  EXPECT_NEAR(Cluster(many).switches().value.taper, 3, 0.15);
}

TEST(Operations, ThatHardlyFeelTheNetworkLeaveItTypical) {
  const auto network_of = [](const std::string& operation, std::int64_t bytes, double one_node, double two_nodes) {
    Machine machine{.cores_per_node = 128};
    machine.operations.push_back({operation, 2, 128, {{bytes, two_nodes}}});
    if (one_node > 0) machine.operations.push_back({operation, 1, 128, {{bytes, one_node}}});
    const Cluster cluster(machine);
    EXPECT_THAT(one_call(bcast, 2, 8, machine).assumptions, Contains(HasSubstr("between nodes cost what they do")));
    return cluster.link(Mechanism::network)->one_way.segments[0];
  };
  const Typical typical;
  EXPECT_EQ(network_of("sendrecv", 8, 0, 1.3e-6).beta, typical.network_seconds);
  EXPECT_EQ(network_of("sendrecv", 8, 1.2e-6, 1.3e-6).beta, typical.network_seconds);
  EXPECT_EQ(network_of("alltoall", 8, 100e-6, 300e-6).beta, typical.network_seconds);
  EXPECT_EQ(network_of("allreduce", 250'000, 1.7e-3, 2e-3).tau, typical.network_seconds_per_byte);
  // A slow network does show.
  EXPECT_NEAR(network_of("sendrecv", 8, 0.3e-6, 1e-6).beta, 90e-6, 1e-6);
  EXPECT_NEAR(network_of("allreduce", 250'000, 0.5e-3, 2e-3).tau, 8e-9, 1e-10);
}

TEST(Switches, SlowOnlyTrafficThatFillsThem) {
  Machine machine = round_machine();
  machine.links[Mechanism::network].node_link = Curve{.segments = {{0, 0, 1}}};
  machine.nodes_per_switch = 4;
  machine.switch_taper = 3;
  const auto shifting_by = [&](int distance) {
    std::vector<Program> programs;
    for (int rank = 0; rank < 8; ++rank)
      programs.push_back({op::Receive{(rank + 8 - distance) % 8}, op::Send{(rank + distance) % 8, 100}, op::Wait{}});
    return predict(programs, 1, {}, machine).seconds;
  };
  EXPECT_EQ(shifting_by(1), 10 + 100);
  EXPECT_EQ(shifting_by(4), 10 + 3 * 100);
}

Machine with_links_alone() {
  Machine machine{.cores_per_node = 64, .sockets_per_node = 2};
  machine.links[Mechanism::shared].one_way.segments = {{0, 0.4e-6, 0.1e-9}};
  machine.links[Mechanism::network].one_way.segments = {{0, 2e-6, 0.1e-9}};
  return machine;
}

TEST(Lacks, AreTypicalAndNotFreeAndWidenTheRange) {
  Machine machine = with_links_alone();
  const Prediction guessed = one_call(alltoall, 2, 1 << 20, machine, 64);
  EXPECT_GT(guessed.seconds, 64 * 64 * 0.1e-9 * (1 << 20));  // all of it through one link
  EXPECT_THAT(guessed.assumptions[0], HasSubstr("typical"));
  EXPECT_GT(one_call(sendrecv, 1, 1024, machine, 64).seconds, 2 * one_call(sendrecv, 1, 1024, machine, 2).seconds);
  EXPECT_GT(width_of(one_call(allreduce, 2, 1024, machine)),
            2 * width_of(one_call(allreduce, 2, 1024, logged_up_to(2))));
}

TEST(Lacks, NeverMakeAProgramDeadlock) {
  const auto with = [](int peer) {
    return Program{op::Send{peer, 1 << 20}, op::Wait{}, op::Receive{peer}, op::Wait{}};
  };
  EXPECT_NEAR(predict({with(1), with(0)}, 1, {}, with_links_alone()).seconds, 2e-6 + 0.1e-9 * (1 << 20), 40e-6);
}

TEST(Memory, IsSharedBeyondTheCoresThatWereMeasured) {
  Machine machine = with_links_alone();
  machine.memory_bandwidth_per_node = 64e9;
  machine.cache_bytes_per_node = 64e6;
  machine.compute["copy"] = {{1, 1e4, 0}, {1, 1e9, 0.2e-9}};
  const auto copying = [&](double bytes, int ranks) {
    const auto program_of = [=](int) { return Program{op::Compute{"copy", 1e9, bytes, 1}}; };
    return simulate({ranks, 1.0 * ranks, program_of}, place({1, ranks, 1}, 2), machine).seconds;
  };
  EXPECT_NEAR(copying(1e9, 2), 0.2, 1e-3);
  EXPECT_NEAR(copying(1e9, 64), 64 * 2e9 / 64e9, 1e-2);
  EXPECT_LT(copying(1e4, 64), 1e-3);
}

TEST(Threads, PayForSpanningNumaRegions) {
  Machine machine = round_machine();
  machine.cores_per_node = 16;
  machine.numa_regions_per_node = 4;
  machine.typical.numa_loss = 0.4;
  const auto with = [&](int threads) {
    return simulate({1, 1, [](int) { return Program{work(10)}; }}, place({1, 1, threads}), machine);
  };
  EXPECT_EQ(with(4).seconds, 10);
  EXPECT_DOUBLE_EQ(with(8).seconds, 12);
  EXPECT_DOUBLE_EQ(with(16).numa_seconds, 3);
  machine.sockets_per_node = 2;
  EXPECT_DOUBLE_EQ(with(8).numa_seconds, 2);
  EXPECT_DOUBLE_EQ(with(16).numa_seconds, 5);
}

TEST(Range, WeighsEachDoubtByItsTime) {
  const auto after = [](double units, const Machine& machine) {
    return predict({{op::Send{1, 10}}, {op::Receive{0}, op::Wait{}, work(units)}}, 1, {}, machine);
  };
  Machine machine = round_machine();
  machine.links[Mechanism::network].one_way.noise = 9;
  EXPECT_NEAR(after(0, machine).high_seconds / 20, 10, 0.1);
  EXPECT_THAT(after(80, machine).assumptions[0], HasSubstr("'network'"));
  EXPECT_NEAR(after(80, machine).high_seconds / 100, std::pow(10, 0.2), 0.02);
  EXPECT_THAT(after(8000, machine).assumptions[0], HasSubstr("cores"));
  EXPECT_GT(width_of(after(8000, round_machine())), 1.1);  // the model's own error
}

TEST(HugeJobs, AreSampledIfTheirRanksAreAlike) {
  Schedule schedule = pattern_schedule(sendrecv, 100'000, 1 << 18);
  const Placement placement = place({1 << 14, cores, 1});
  const Prediction sampled = simulate(schedule, placement, with_links_alone());
  schedule.uniform = false;
  const Prediction whole = simulate(schedule, placement, with_links_alone());
  EXPECT_THAT(sampled.assumptions, Contains(HasSubstr("stand for all")));
  EXPECT_NEAR(sampled.seconds / whole.seconds, 1, 0.01);
  EXPECT_EQ(sampled.traffic, whole.traffic);
}

TEST(HugeJobs, ShowTheirIdleRanks) {
  constexpr int ranks = 1 << 18;
  const auto program_of = [](int rank) {
    return rank < ranks / 2 ? Program{op::Compute{std::string(seconds_kind), 1, 0, 1}} : Program{};
  };
  const Prediction prediction = simulate({.ranks = ranks, .program_of = program_of, .uniform = true},
                                         place({ranks / cores, cores, 1}), with_links_alone());
  EXPECT_NEAR(prediction.idle_ranks, 0.5 * ranks, 0.1 * ranks);
  EXPECT_NEAR(prediction.imbalance, 1, 0.5);
}

TEST(Trend, LiesBetweenTheLastSlopeAndAmdahlsLaw) {
  const auto amdahl = [](double count) { return 0.05 + 0.95 / count; };
  const std::vector<Timed> runs{{2, 1, amdahl(2)}, {4, 1, amdahl(4)}, {8, 1, amdahl(8)}};
  const Trend far = continue_trend(runs, 64, 1);
  EXPECT_LT(far.seconds, amdahl(64));
  EXPECT_GT(far.seconds, amdahl(8) * std::pow(amdahl(8) / amdahl(4), 3));
  EXPECT_GT(far.high_seconds, amdahl(64));
  EXPECT_NEAR(continue_trend(runs, 64, 1, {.growth = 2, .least_loss = 0}).seconds / amdahl(64), 1, 0.01);
}

TEST(Trend, KeepsAWeakStudysLossAndNoGain) {
  const TrendRule rule{.least_loss = 0};
  EXPECT_DOUBLE_EQ(continue_trend(std::vector<Timed>{{1, 1, 10}, {2, 2, 11}}, 8, 8, rule).seconds, 11 * 1.1 * 1.1);
  EXPECT_DOUBLE_EQ(continue_trend(std::vector<Timed>{{1, 1, 10}, {2, 1, 4}}, 8, 1, rule).seconds, 1);
}

}  // namespace
}  // namespace halocline::test
