#include <fmt/format.h>

#include <halocline/mpi_models/logs/benchmarks.hpp>

#include "support/helpers.hpp"

namespace halocline::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

/// The slowest rank takes 3 and 30 microseconds.
std::string imb_table(const std::string& name, const std::string& ranks) {
  return fmt::format(
      "#----\n# Benchmarking {} \n{}\n#----\n #bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n"
      " 0 1000 0.00 0.00 0.00\n 8 1000 1.00 3.00 2.00\n 1024 1000 10.00 30.00 20.00\n"
      " 2048 out-of-mem.; needed X= 1.005 GB\n\n",
      name, ranks);
}

std::string imb_table(const std::string& name, int ranks, int waiting = 0) {
  const std::string more = fmt::format("\n# ( {} additional processes waiting in MPI_Barrier)", waiting);
  return imb_table(name, fmt::format("# #processes = {} {}", ranks, waiting > 0 ? more : ""));
}

/// Each run, and its microseconds.
std::vector<std::string> runs_in(const std::string& text, int nodes, int ranks_per_node) {
  std::vector<std::string> runs;
  for (const OperationTimes& run : logs::read_suite_log(text, "in.txt", nodes, ranks_per_node).runs) {
    runs.push_back(to_string(run));
    for (const auto& [bytes, seconds] : run.samples) runs.back() += fmt::format(" {}:{:.3g}", bytes, 1e6 * seconds);
  }
  return runs;
}

TEST(SuiteLog, PlacesTheRanksOfImbsSmallerGroups) {
  const std::string text = imb_table("Allreduce", 4, 20) + imb_table("Allreduce", 8, 16) +
                           imb_table("Allreduce", 16, 8) + imb_table("Sendrecv", 24);
  EXPECT_THAT(runs_in(text, 3, 8), ElementsAre("allreduce on 1x4 8:3 1024:30", "allreduce on 1x8 8:3 1024:30",
                                               "allreduce on 2x8 8:3 1024:30", "sendrecv on 3x8 8:3 1024:30"));
  EXPECT_THAT(logs::read_suite_log(text, "in.txt", 2, 12).summary, HasSubstr("16 ranks, which fill no whole nodes"));
}

TEST(SuiteLog, APingPongIsOfTheLinkBetweenItsTwoRanks) {
  const std::string osu = "# OSU MPI Latency Test v5.8\n# Size Latency (us)\n8 1.50\n1024 2.25\n";
  const auto links = [](const std::string& text, int nodes, int ranks) {
    std::vector<Mechanism> found;
    for (const auto& entry : logs::read_suite_log(text, "in.txt", nodes, ranks).ping_pongs)
      found.push_back(entry.first);
    return found;
  };
  EXPECT_THAT(links(osu, 2, 1), ElementsAre(Mechanism::network));
  EXPECT_THAT(links(osu, 1, 8), ElementsAre(Mechanism::shared));
  EXPECT_THAT(links(osu + imb_table("Bcast", 16), 2, 8), ElementsAre());
  const std::string imb =
      "# Benchmarking PingPong\n# #processes = 2\n# ( 14 additional processes waiting in MPI_Barrier)\n"
      " #bytes #repetitions t[usec] Mbytes/sec\n 8 1000 1.50 5.09\n";
  EXPECT_THAT(links(imb, 2, 8), ElementsAre(Mechanism::shared));
  EXPECT_THAT(links(imb, 16, 1), ElementsAre(Mechanism::network));
}

TEST(SuiteLog, ReadsOsusCollectivesAndRates) {
  const std::string text =
      "# OSU MPI All-to-All Personalized Exchange Latency Test v7.5\n# Datatype: MPI_CHAR.\n"
      "# Size Avg Latency(us) Min Latency(us) Max Latency(us) Iterations\n8 4.00 3.00 5.00 1000\n"
      "# OSU MPI Broadcast Latency Test v5.6.2\n# Size Avg Latency(us)\n8 4.00\n"
      "# OSU MPI Barrier Latency Test v5.6.2\n# Avg Latency(us)\n   6.00\n"
      "# OSU MPI Multi Latency Test v5.6.2\n# Size Latency (us)\n8 2.00\n"
      "# OSU MPI Multiple Bandwidth / Message Rate Test v5.6.3\n# [ pairs: 4 ] [ window size: 64 ]\n"
      "# Size MB/s Messages/s\n8 80.00 10000000.00\n"
      "# OSU MPI Non-blocking Allreduce Latency Test v5.6.2\n# Size Overall(us) Compute(us)\n8 9.00 4.00\n"
      "# OSU MPI-CUDA Allreduce Latency Test v5.6.2\n# Send Buffer on DEVICE (D) and Receive Buffer on DEVICE (D)\n"
      "# Size Avg Latency(us)\n8 44.00\n";
  EXPECT_THAT(runs_in(text, 2, 4), ElementsAre("alltoall on 2x4 8:5", "bcast on 2x4 8:4", "barrier on 2x4 0:6",
                                               "multi-pingpong on 2x4 8:2", "uniband on 2x4 8:0.1"));
  EXPECT_THAT(runs_in("# OSU MPI Bandwidth Test v5.8\n# Size Bandwidth (MB/s)\n1000 500.00\n", 2, 1),
              ElementsAre("uniband on 2x1 1000:2"));
}

TEST(SuiteLog, ReadsImbsBarrierAndPairs) {
  const auto pairs = [](int partner) {
    return imb_table("Multi-PingPong",
                     fmt::format("# ( 4 groups of 2 processes each running simultaneous )\n# Group 0: 0 {}", partner));
  };
  EXPECT_THAT(
      runs_in("# Benchmarking Barrier\n# #processes = 8\n #repetitions t_min[usec] t_max[usec] t_avg[usec]\n"
              " 1000 1.00 7.00 2.00\n" +
                  pairs(1) + pairs(4),
              2, 4),
      ElementsAre("barrier on 2x4 0:7", "multi-pingpong on 1x4 8:3 1024:30", "multi-pingpong on 2x4 8:3 1024:30"));
}

TEST(SuiteLog, RefusesAnotherLayoutAndALogWithoutTables) {
  EXPECT_THAT(message_of([] { runs_in(imb_table("Alltoall", 256), 2, 256); }),
              AllOf(StartsWith("in.txt:2:"), HasSubstr("256 ranks"), HasSubstr("512")));
  EXPECT_THAT(message_of([] { runs_in("srun: error\n", 2, 8); }), HasSubstr("no table"));
}

OperationTimes flat_run(int nodes, double seconds) {
  OperationTimes run{"sendrecv", nodes, 8};
  for (std::int64_t bytes = 1; bytes <= 128; bytes *= 2) run.samples.push_back({bytes, seconds});
  return run;
}

TEST(Pooling, TakesMediansAndLeavesOutWildRowsAndRuns) {
  OperationTimes spiked = flat_run(2, 3);
  spiked.samples[3].seconds = 300;
  const auto [times, wild] = pool_runs({flat_run(1, 1e-3), flat_run(2, 1), flat_run(2, 2), spiked, flat_run(4, 900)});
  ASSERT_EQ(times.size(), 2U);
  EXPECT_EQ(times[1].samples[2].seconds, 2);
  EXPECT_EQ(times[1].samples[3].seconds, 1.5);
  ASSERT_EQ(wild.size(), 2U);
  EXPECT_EQ(wild[0].samples.size(), 1U);
  EXPECT_EQ(to_string(wild[1]), "sendrecv on 4x8");
}

}  // namespace
}  // namespace halocline::test
