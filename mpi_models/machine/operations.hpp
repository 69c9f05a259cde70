#pragma once

// MPI's operations, timed with many ranks busy. They show what two ranks on an idle node do not.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <halocline/mpi_models/link_fit.hpp>

namespace halocline {

/// Those that the model prices, as the Intel MPI Benchmarks define them. `sendrecv` is a periodic shift along the
/// ranks. The bytes are those of one rank; in an all-to-all, for each other rank.
enum class MpiOperation : std::uint8_t { sendrecv, barrier, bcast, allreduce, gather, allgather, alltoall };

std::string_view name_of(MpiOperation operation);
std::optional<MpiOperation> find_operation(std::string_view name);

/// One benchmark on so many nodes, with the ranks in blocks.
struct OperationTimes {
  std::string operation;  ///< IMB's name for it, in lower case.
  int nodes = 1;
  int ranks_per_node = 1;
  /// The slowest rank's time for a call, by rising size. For `uniband` and `biband`, from one of a node's messages to
  /// the next.
  std::vector<Sample> samples{};
  double noise = 0;  ///< How far repeats strayed from their median, as a fraction of it.

  /// Whether both time the same.
  [[nodiscard]] bool repeats(const OperationTimes& other) const {
    return operation == other.operation && nodes == other.nodes && ranks_per_node == other.ranks_per_node;
  }
};

/// As in "allreduce on 2x128".
std::string to_string(const OperationTimes& times);

struct PooledTimes {
  std::vector<OperationTimes> times;  ///< By operation, nodes and ranks.
  std::vector<OperationTimes> wild;   ///< The rows that were left out.
};

/// The median of the repeats at each size. A row is wild if it is far out of line with the sizes on both sides of it,
/// or far slower than another run allows.
PooledTimes pool_runs(const std::vector<OperationTimes>& runs);

}  // namespace halocline
