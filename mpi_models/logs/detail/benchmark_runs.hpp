#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <halocline/mpi_models/link_fit.hpp>

namespace halocline::logs {

/// One table of a log.
struct BenchmarkRun {
  std::string title;
  std::string operation;  ///< As OperationTimes names it.
  std::size_t line = 0;
  // What the log says of its ranks; 0 where it says nothing:
  std::int64_t processes = 0;
  std::int64_t waiting = 0;  ///< More that were launched.
  std::int64_t pairs = 0;    ///< That run at once.
  std::int64_t partner = 0;  ///< Of rank 0, in those.
  std::vector<Sample> samples{};
};

struct BenchmarkRuns {
  std::vector<BenchmarkRun> runs;
  std::map<std::string, int> passed;  ///< How many tables of each title were not read.
  std::vector<std::string> warnings;
};

/// Every table of IMB and OSU that times a blocking operation on the host's memory. Throws InputError for a broken row.
BenchmarkRuns read_benchmark_runs(std::string_view text, const std::string& file_name);

/// As in "2 run(s) of IMB Sendrecv, 1 run(s) of IMB Allreduce".
std::string list_runs(const std::map<std::string, int>& runs);

/// What a title such as "IMB Allreduce" or "OSU MPI Multi Latency" times; empty if it is of no use.
std::string operation_titled(std::string_view title);

/// Where a table has its measure, and what that is.
struct Column {
  enum Unit : std::uint8_t { microseconds, megabytes_a_second, messages_a_second };
  std::size_t index = 0;  ///< 0 if it has none.
  Unit unit = microseconds;

  [[nodiscard]] double seconds(double value, std::int64_t bytes) const;
};

/// From the words of a header, of which the first is the size's. Of several times, it is the slowest rank's.
Column measure_in(const std::vector<std::string_view>& header);

}  // namespace halocline::logs
