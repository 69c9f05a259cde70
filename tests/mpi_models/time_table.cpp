#include "mpi_models/ping_pong.hpp"

namespace halocline::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* rows = "8,1.5\n1024,2.25\n65536,20\n";

TEST(TimeTable, TakesUnitsFromTheHeader) {
  for (const std::string header : {"size,time_us", "Bytes,Latency (usec)", "MsgSize [B],Time [\u00b5s]", "# size, t/us",
                                   "SIZE,TIME_US", "size,microseconds"}) {
    expect_the_three_samples(header + "\n" + rows);
  }
  expect_the_three_samples("time (ns),size (KiB)\n1500,0.0078125\n2250,1\n20000,64\n");
  expect_the_three_samples("size,round trip (ms)\n8,0.003\n1024,0.0045\n65536,0.04\n");
}

TEST(TimeTable, TakesUnitsFromAFlagOrFromWhatIsPossible) {
  expect_the_three_samples(std::string("size,time\n") + rows, 1, {.time = "us"});
  expect_the_three_samples(rows, 1, {.time = "us"});
  expect_the_three_samples("size,duration\n8,1.5e-6\n1024,2.25e-06\n65536,0.00002\n");
  EXPECT_THAT(complaint_about(std::string("size,time\n") + rows),
              AllOf(StartsWith("in.txt:1:"), HasSubstr("--time-unit")));
  EXPECT_THAT(complaint_about(rows), HasSubstr("--time-unit"));
}

TEST(TimeTable, ReadsTablesAsPeopleSaveThem) {
  expect_the_three_samples(
      "sep=;\nPing-pong, May\n\nsize;time_us;note\n8;1,5;\"a;\nb\"\n;;\n1.024;2,25\n65.536;20;ok;;\n");
  expect_the_three_samples("\"size\",\"time_us\"\n\"8\",\"1.5\"\n\"1,024\", 2.25 \n# gap\n\"65,536\",20");
  expect_the_three_samples("size\ttime (us)\n8\t1,5\n1 024\t2,25\n65536\t20\n");
  expect_the_three_samples("size   time (us)\n  8   1.5\n1024.0  2.25\n65536  20\n");
  expect_the_three_samples(std::string("size,time_us\n") + rows + "size,time_us\n" + rows, 2);
  expect_the_three_samples(",n,size,min_us,avg_us,MB/s\n0,9,8,1,1.5,5\n1,9,1024,2,2.25,4\n2,9,65536,9,20,3\n");
}

TEST(TimeTable, NeverReadsALookAlike) {
  EXPECT_THAT(complaint_about(std::string("size,bandwidth (MB/s)\n") + rows),
              HasSubstr("no column of ping-pong times"));
  EXPECT_THAT(complaint_about(std::string("size,MB/s\n") + rows), HasSubstr("no column of ping-pong times"));
  EXPECT_THAT(complaint_about(std::string("size,allreduce_us\n") + rows), HasSubstr("no column of ping-pong times"));
  EXPECT_THAT(complaint_about(std::string("# Allreduce on 64 ranks\nsize,time_us\n") + rows),
              HasSubstr("not a ping-pong"));
  expect_the_three_samples(
      "benchmark,size,time_us\nPingPong,8,1.5\nPingPing,8,7\nPingPong,1024,2.25\nPingPong,65536,20\n");
}

TEST(TimeTable, KeepsJoinedTablesApart) {
  const std::string table = std::string("size,time_us\n") + rows;
  expect_the_three_samples("# pingpong\n" + table + "# allreduce\n" + table + "# ping-pong again\n" + table, 2);
  expect_the_three_samples("# OSU MPI Latency Test v5.8\n" + table);
  EXPECT_THAT(complaint_about("collective,size,time_us\nallreduce,8,1\n"), HasSubstr("not a ping-pong"));
  EXPECT_THAT(complaint_about("# size time_us\n8 1\n# size time_ms\n16 1\n"), StartsWith("in.txt:3:"));
}

TEST(TimeTable, RefusesALastTimeThatWasCutShort) {
  const std::string start = "size,time_us\n8,1.52\n1024,1.65\n1048576,";
  for (const char* end : {"1", "10"})
    EXPECT_THAT(complaint_about(start + end), AllOf(StartsWith("in.txt:4:"), HasSubstr("cut short")));
  for (const std::string end : {"106.36", "106", "10\n"})
    EXPECT_DOUBLE_EQ(logs::read_time_table(start + end, "in.txt", {}).samples.back().seconds, std::stod(end) * 1e-6);
}

TEST(TimeTable, NamesTheLineAndColumnOfABadValue) {
  EXPECT_EQ(complaint_about("size,time_us\n8,1.5\n\n16,\n"), "in.txt:4: column 2 (time_us): the value is missing");
  EXPECT_THAT(complaint_about("size,time_us\n8,1.5\n16,n/a\n"), StartsWith("in.txt:3: column 2 (time_us): 'n/a'"));
  EXPECT_EQ(complaint_about("size,time_us\n8,1.5\n" + std::string(64, '\0')),
            "in.txt:3: column 1 (size): it holds zero bytes, so the file is damaged");
  EXPECT_THAT(complaint_about("size,time_us\n8.5,1.5\n"), StartsWith("in.txt:2: column 1"));
  EXPECT_THAT(complaint_about("size,time_us\n8,-1\n"), StartsWith("in.txt:2: column 2"));
  EXPECT_THAT(complaint_about("size,time_us\n8,1,5\n"), StartsWith("in.txt:2: this row has 3 cells"));
  EXPECT_THAT(complaint_about("size;time_us\n8;1,500\n"), HasSubstr("could mean 1500 or 1.5"));
  EXPECT_THAT(complaint_about("size,time_us,latency_us\n8,1,2\n"), HasSubstr("rename or remove"));
  EXPECT_THAT(complaint_about("size,time_us\n"), HasSubstr("no rows"));
  EXPECT_THAT(complaint_about(""), HasSubstr("found no"));
}

}  // namespace
}  // namespace halocline::test
