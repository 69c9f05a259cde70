#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/shares.hpp>

namespace halocline {

/// Rank 0, the master, hands data to the other ranks and collects theirs, with one message for each.
///
/// All ranks start the same operations in the same order. None blocks, so the master can work on its own share
/// meanwhile. Leave the data alone until `finish`, except to read what is being sent.
class MasterWorker {
 public:
  /// Collective, as is destruction.
  explicit MasterWorker(const Communicator& communicator);
  MasterWorker(MasterWorker&&) noexcept;
  MasterWorker& operator=(MasterWorker&&) noexcept;
  ~MasterWorker();

  void start_broadcast(std::span<std::byte> data);
  /// The master's `data` holds all items, of which its own come first and stay there. A worker's holds its share.
  /// Throws Error if `data` has another size.
  void start_scatter(const Shares& shares, std::span<std::byte> data);
  /// The reverse.
  void start_gather(const Shares& shares, std::span<std::byte> data);

  /// Lets messages move, and returns whether all have arrived or left.
  bool progress();
  /// Waits for all that this rank has started.
  void finish();

  /// What this rank has sent so far.
  [[nodiscard]] const Traffic& traffic() const;

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace halocline
