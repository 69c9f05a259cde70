#include <filesystem>
#include <fstream>
#include <map>

#include <unistd.h>

#include <halocline/comm/link_probe.hpp>

#include "runtime/detail/hardware_map.hpp"
#include "support/helpers.hpp"
#include "support/world.hpp"

namespace halocline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Hardware, ProcessorsMapToCoresAndSockets) {
  const detail::HardwareMap map("package:2 core:4 pu:2");
  const Hardware second = map.describe("8-11");
  EXPECT_EQ(std::tuple(second.sockets, second.cores, second.threads_per_core, second.synthetic),
            std::tuple(2, 8, 2, true));
  EXPECT_THAT(second.bound_cores, ElementsAre(4, 5));
  EXPECT_THAT(second.bound_sockets, ElementsAre(1));
  EXPECT_THAT(map.describe("7-8").bound_sockets, ElementsAre(0, 1));
}

TEST(Hardware, ProcessorNumbersMayAlternateBetweenSockets) {
  const detail::HardwareMap map("package:2 core:2 pu:2(indexes=0,4,2,6,1,5,3,7)");
  EXPECT_THAT(map.describe("1,5").bound_cores, ElementsAre(2));
  EXPECT_THAT(map.describe("1,3").bound_sockets, ElementsAre(1));
  EXPECT_THAT(map.describe("0-1").bound_sockets, ElementsAre(0, 1));
}

TEST(Hardware, MissingLevelsAreOneSocketOfPlainCores) {
  const Hardware bare = detail::HardwareMap("pu:3").describe("2");
  EXPECT_EQ(std::pair(bare.sockets, bare.cores), std::pair(1, 3));
  EXPECT_THAT(bare.bound_cores, ElementsAre(2));
}

TEST(Topology, NodesAndPlacementAgree) {
  const Topology& topology = world().topology();
  int ranks = 0;
  for (int node = 0; node < std::ssize(topology.nodes); ++node) {
    for (const Binding& binding : topology.nodes[node].ranks) {
      EXPECT_EQ(topology.placement.at(binding.rank).node, node);
      EXPECT_FALSE(binding.cores.empty());
      ++ranks;
    }
  }
  EXPECT_EQ(ranks, world().size());
}

TEST(Topology, EmulatedNodesAreLabelled) {
  const Communicator apart = world().with_emulated_nodes(std::vector(world().size(), 1));
  EXPECT_EQ(std::ssize(apart.topology().nodes), world().size());
  EXPECT_EQ(apart.topology().emulated.find("pretend") != std::string::npos, world().size() > 1);
  EXPECT_THAT(message_of([] { return world().with_emulated_nodes(std::vector{5, 4}); }), HasSubstr("5+4"));
}

TEST(Communicator, EveryRankGetsTheLowestFailingRanksError) {
  const int first = world().size() / 2;
  const auto failing = [&](auto error) {
    return [=] {
      world().agree([&] {
        if (world().rank() >= first) throw decltype(error)(std::to_string(world().rank()));
      });
    };
  };
  EXPECT_EQ(message_of<InputError>(failing(InputError(""))), std::to_string(first));
  EXPECT_EQ(message_of<AgreedError>(failing(std::logic_error(""))), std::to_string(first));
  EXPECT_EQ(world().on_root([] { return std::string("a\0b", 3); }), std::string("a\0b", 3));
}

TEST(Communicator, IntegerSumsWrapRound) {
  EXPECT_EQ(world().all_reduce(~std::uint64_t{0}, Reduction::sum), -static_cast<std::uint64_t>(world().size()));
}

TEST(LinkProbe, SamplesEverySizeBetweenAnyTwoRanks) {
  if (world().size() != 3 && world().size() != 2) GTEST_SKIP() << "two and three ranks suffice";
  const LinkSamples samples =
      probe_link(world(), {0, world().size() - 1}, Transport::message, 0).value_or(LinkSamples{});
  for (const auto& series : {samples.ping_pong, samples.exchange}) {
    ASSERT_GT(series.size(), 30);
    EXPECT_EQ(series.front().bytes, 0);
    EXPECT_EQ(series.back().bytes, 16 << 20);
    EXPECT_GT(std::ranges::min(series, {}, &Sample::seconds).seconds, 0);
  }
}

TEST(ControlGroup, TheTightestLimitAboveAProcessCountsInEitherVersion) {
  const std::filesystem::path root = testing::TempDir() + "control-groups-" + std::to_string(getpid());
  const auto limits = [&](const std::map<std::string, std::string>& files) {
    for (const auto& [name, text] : files) {
      std::filesystem::create_directories((root / name).parent_path());
      std::ofstream(root / name) << text << '\n';
    }
    const detail::ControlGroupLimits found = detail::control_group_limits(root);
    std::filesystem::remove_all(root);
    return std::pair(found.cores, found.memory_bytes);
  };
  EXPECT_EQ(limits({}), std::pair(HUGE_VAL, HUGE_VAL));
  EXPECT_EQ(limits({{"proc/self/cgroup", "0::/job:7/step"},
                    {"sys/fs/cgroup/job:7/cpu.max", "250000 100000"},
                    {"sys/fs/cgroup/job:7/memory.max", "max"},
                    {"sys/fs/cgroup/job:7/step/cpu.max", "max 100000"},
                    {"sys/fs/cgroup/job:7/step/memory.max", "4096"}}),
            std::pair(2.5, 4096.0));
  EXPECT_EQ(limits({{"proc/self/cgroup", "4:memory:/job\n3:cpu,cpuacct:/job"},
                    {"sys/fs/cgroup/memory/job/memory.limit_in_bytes", "8192"},
                    {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1"},
                    {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"},
                    {"sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "150000"},
                    {"sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "50000"}}),
            std::pair(3.0, 8192.0));
}

}  // namespace
}  // namespace halocline::test
