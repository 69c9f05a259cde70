#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/operations.hpp>

namespace halocline {

/// One of MPI's operations among all ranks of a communicator, with its buffers, to be called again and again.
class OperationLoop {
 public:
  static constexpr std::int64_t max_bytes = std::int64_t{1} << 30;

  /// An allreduce sums as many floats as fit in `bytes`. A root moves on by a rank with each call.
  OperationLoop(const Communicator& communicator, MpiOperation operation, std::int64_t bytes);
  OperationLoop(const OperationLoop&) = delete;
  OperationLoop& operator=(const OperationLoop&) = delete;
  ~OperationLoop();

  /// What each of so many ranks needs for it.
  static double memory_bytes(MpiOperation operation, std::int64_t bytes, int ranks);

  /// Collective.
  void call();
  /// Collective. Makes one more call, with rank 0 as the root, and says whether this rank got what the others sent.
  bool check();
  /// What this rank has received.
  [[nodiscard]] std::span<const std::byte> received() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Times a shift and the collectives with all ranks of 1, 2, 4, ... and all nodes, for about `seconds`. Collective;
/// rank 0 gets the times. There are none of two ranks, which `probe_link` covers. Throws InputError unless the nodes
/// hold equally many ranks, in blocks.
std::vector<OperationTimes> probe_operations(const Communicator& communicator, double seconds);

/// Whether `probe_operations` takes them.
bool is_in_even_blocks(const Placement& placement);
/// The numbers of nodes that it times.
std::vector<int> probed_node_counts(const Placement& placement);

}  // namespace halocline
