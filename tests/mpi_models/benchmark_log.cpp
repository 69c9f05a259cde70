#include <fmt/format.h>

#include <halocline/base/text.hpp>

#include "mpi_models/ping_pong.hpp"

namespace halocline::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string osu(const std::string& test = "MPI Latency", const std::string& column = "Latency (us)") {
  return fmt::format("# OSU {} Test v5.8\n# Size   {}\n8   1.50\n1024   2.25\n65536   20.00\n", test, column);
}

std::string imb(const std::string& test, int processes = 2) {
  return fmt::format(
      "#------\n# Benchmarking {} \n# #processes = {} \n#------\n  #bytes #repetitions  t[usec]  Mbytes/sec\n"
      "  8  1000  1.50  5.09\n  1024  1000  2.25  434.03\n  65536  640  20.00  3125.00\n\n",
      test, processes);
}

constexpr const char* netpipe3 =
    "  8 40.690104 0.00000150\n  1024 3472.222222 0.00000225\n  65536 25000.000000 0.00002000\n";

TEST(BenchmarkLog, ReadsEachSuite) {
  expect_the_three_samples(osu());
  expect_the_three_samples(osu("MPI-CUDA Latency"));
  expect_the_three_samples(osu().substr(osu().find("# Size")));
  expect_the_three_samples(
      "# OSU MPI Latency Test v7.4\n# Datatype: MPI_CHAR.\n# Size  Avg Latency(us)  P50 Tail Lat(us)  Validation\n"
      "8 1.50 1.4 Pass\n1024 2.25 2.1 Pass\n65536 20.00 19.0 Pass\n");
  expect_the_three_samples(imb("PingPong"));
  expect_the_three_samples(netpipe3);
  expect_the_three_samples("8 0.043 0.040 0.045 1.50\n1024 3.641 3.500 3.700 2.25\n65536 26.214 25.000 27.000 20.00\n");
  expect_the_three_samples(
      "Now starting the main loop\n 0: 8 bytes 900 times --> 40.69 Mbps in 1.50 usec\n"
      " 1: 1.024 KB 900 times --> 3.64 Gbps in 2.250 usecs\n 2: 65536 bytes 90 times --> 25000.00 Mbps in 20.00 "
      "usec\n");
}

TEST(BenchmarkLog, PoolsRunsAndPassesOverLookAlikes) {
  const std::string bandwidth = osu("MPI Bandwidth", "Bandwidth (MB/s)");
  const std::string allreduce = osu("MPI Allreduce Latency", "Avg Latency(us)");
  expect_the_three_samples(
      bandwidth + osu() + allreduce + "real 2.45\n" + osu("MPI_Put Latency") + osu() + osu("MPI Multi Latency"), 2);
  expect_the_three_samples(
      imb("PingPing") + imb("PingPong") + imb("Sendrecv") + imb("Multi-PingPong") + imb("PingPong", 64) + osu(), 2);
  expect_the_three_samples(allreduce + netpipe3 + netpipe3, 2);
  expect_the_three_samples(osu() + allreduce.substr(allreduce.find("# Size")));
}

TEST(BenchmarkLog, RefusesAFileOfLookAlikesByName) {
  EXPECT_THAT(complaint_about("job 7\n" + imb("PingPing")), StartsWith("in.txt:3: 'IMB PingPing' is not a ping-pong"));
  EXPECT_THAT(complaint_about(osu("MPI Bandwidth", "Bandwidth (MB/s)")), HasSubstr("Bandwidth' is not"));
  EXPECT_THAT(complaint_about("# Size  Avg Latency(us)\n4 1.0\n8 1.1\n16 1.2\n"), HasSubstr("without its title"));
  EXPECT_THAT(complaint_about("1 6.94 6941161.47\n2 13.95 6972846.51\n4 27.94 6986031.31\n"), HasSubstr("found no"));
}

TEST(BenchmarkLog, SeesThroughLaunchersLabels) {
  for (const char* label : {" 0: ", "[0] ", "[1,0]<stdout>:", "2024-05-01T12:00:00.123Z ",
                            "node01: ", "Wed Dec 30 05:18:41 2026[1,0]<stdout>:", "2024-05-01 12:00:00 "}) {
    const std::string plain = osu() + osu("MPI_Put Latency") + imb("PingPong");
    std::string labelled;
    for (const std::string_view line : split_at(plain, '\n')) labelled += fmt::format("{}{}\n", label, line);
    expect_the_three_samples(labelled, 2);
  }
}

TEST(BenchmarkLog, StepsOverOtherOutputBetweenTheRows) {
  std::string text = osu();
  text.insert(
      text.find("1024"),
      "[node7:1234] 3 more processes have sent help message\n5.896s: job.exception\n\n2 warnings\n64 ranks up\n");
  expect_the_three_samples(text + "16 4\n99999999 3\n");
}

TEST(BenchmarkLog, LaterNumbersDoNotJoinATable) {
  expect_the_three_samples(osu() + "lines counted:\n4194304 12\n");
  expect_the_three_samples(osu() + "4194304 2\n");
  expect_the_three_samples(osu() + "Allreduce:\n131072 900.00\n");
}

TEST(BenchmarkLog, PassesOverOtherModesOfTheSameBenchmarks) {
  std::string devices = osu("MPI-CUDA Latency");
  devices.insert(devices.find("# Size"), "# Send Buffer on DEVICE (D) and Receive Buffer on DEVICE (D)\n");
  expect_the_three_samples(devices + osu());
  for (const char* buffers :
       {"MANAGED (M) and Receive Buffer on HOST (H)", "HOST (H) and Receive Buffer on MANAGED (MD)"}) {
    std::string other = osu("MPI-CUDA Latency");
    other.insert(other.find("# Size"), fmt::format("node01: # Send Buffer on {}\n", buffers));
    expect_the_three_samples(osu() + other);
  }
  expect_the_three_samples(osu("MPI-CUDA Latency") + osu());
  expect_the_three_samples("# IMB-MPI1-GPU PingPong\n" + imb("PingPong") + "# IMB-MPI1 PingPong\n" + imb("PingPong"));
  const std::string streaming = std::string("Streaming in one direction only.\n") + netpipe3;
  expect_the_three_samples(streaming + netpipe3);
  EXPECT_THAT(complaint_about(streaming), HasSubstr("not a ping-pong"));
}

TEST(BenchmarkLog, ReadsPerftestsOneWayLatencies) {
  const auto perftest = [](const char* test) {
    return fmt::format(
        "-----\n   {} Latency Test\n Dual-port : OFF\n-----\n"
        " #bytes #iterations t_min[usec] t_max[usec] t_typical[usec] t_avg[usec] t_stdev[usec] 99% percentile[usec]\n"
        " 8 1000 1.40 9.00 1.50 1.60 0.10 2.00\n 1024 1000 2.10 9.00 2.25 2.40 0.10 3.00\n"
        " 65536 1000 19.00 40.00 20.00 21.00 0.10 30.00\n-----\n",
        test);
  };
  expect_the_three_samples(perftest("Send") + perftest("RDMA_Read") + perftest("RDMA_Write"), 2);
  expect_the_three_samples("initializing CUDA\n" + perftest("Send") + perftest("Send"));
  EXPECT_THAT(complaint_about(perftest("RDMA_Read")), HasSubstr("RDMA_Read Latency' is not a ping-pong"));
}

TEST(BenchmarkLog, LeavesOutARowThatWasCutOrGarbled) {
  for (const char* tail : {"131072  3", "131072  35.00[node7:1234] warning\n"}) {
    expect_the_three_samples(osu() + tail);
    EXPECT_THAT(logs::read_ping_pong(osu() + tail, "in.txt", {}).warnings, ElementsAre(StartsWith("in.txt:6:")));
  }
}

TEST(BenchmarkLog, NamesABrokenTime) {
  for (const std::string time : {"nan", "-1.00", "0.00", "3.x5"}) {
    EXPECT_THAT(complaint_about(osu() + "131072 " + time + "\n"), AllOf(StartsWith("in.txt:6:"), HasSubstr(time)));
  }
}

}  // namespace
}  // namespace halocline::test
