#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <halocline/mpi_models/mechanism.hpp>
#include <halocline/mpi_models/operations.hpp>

namespace halocline::logs {

/// For a table whose header names none; empty if the user gave none either.
struct TableUnits {
  std::string time;
  std::string size;
};

struct PingPongData {
  std::vector<Sample> samples;
  std::string summary;  ///< What was read and what was passed over.
  std::vector<std::string> warnings;
};

/// The ping-pong tables of osu_latency, IMB, NetPIPE and perftest, wherever they lie in a log. Nothing if the text has
/// no table of those suites at all; throws InputError if it has only other benchmarks', or a broken row.
std::optional<PingPongData> read_benchmark_log(std::string_view text, const std::string& file_name);

/// A table with a column of sizes and one of times. Throws InputError.
PingPongData read_time_table(std::string_view text, const std::string& file_name, const TableUnits& units);

inline PingPongData read_ping_pong(std::string_view text, const std::string& file_name, const TableUnits& units) {
  auto log = read_benchmark_log(text, file_name);
  return log ? std::move(*log) : read_time_table(text, file_name, units);
}

struct SuiteLog {
  std::map<Mechanism, std::vector<Sample>> ping_pongs;
  std::vector<OperationTimes> runs;  ///< Of all other benchmarks, yet to be pooled.
  std::string summary;               ///< What was read and what was passed over.
  std::vector<std::string> warnings;
};

/// Every benchmark of IMB-MPI1 and OSU in the log of a job on so many nodes, whose ranks were placed in blocks. Throws
/// InputError if there is none, or if the log has another number of ranks.
SuiteLog read_suite_log(std::string_view text, const std::string& file_name, int nodes, int ranks_per_node);

struct MessageRates {
  /// The seconds from one message to the next, of all pairs together.
  std::map<std::int64_t, std::vector<Sample>> by_pairs;
  std::vector<std::string> warnings;
};

/// The tables of osu_mbw_mr, wherever they lie in a log. Throws InputError if there are none.
MessageRates read_message_rates(std::string_view text, const std::string& file_name);

}  // namespace halocline::logs
