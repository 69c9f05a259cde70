#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include <halocline/comm/communicator.hpp>

#include "mpi.hpp"

namespace halocline::detail {

/// Windows by number. They are freed in that order, as every rank of the node must.
struct RetiredWindows {
  RetiredWindows() = default;
  RetiredWindows(RetiredWindows&&) = default;
  ~RetiredWindows() { free(); }

  void free() {
    while (!windows.empty()) windows.erase(windows.begin());
  }

  std::map<int, std::unique_ptr<mpi::Window>> windows;
};

struct CommunicatorState {
  static constexpr int elsewhere = -1;

  mpi::Comm all;
  mpi::Comm node;               ///< The ranks that can share a window with this one.
  std::vector<int> node_ranks;  ///< Each rank's number in `node`, or `elsewhere`.
  int threads = 1;
  int emulated_node = 0;
  Topology topology;

  /// Freeing a window waits for the whole node, which a plan's destructor must not: a rank that leaves early has yet to
  /// tell the peers of its other plans. So windows rest here until the next is made or the communicator goes.
  mutable RetiredWindows retired_windows;
  mutable int windows_made = 0;
  mutable std::optional<Communicator> with_kokkos{};  ///< For guest::with_kokkos.
};

/// Whether threads of this node take turns on a core.
bool is_crowded(const Communicator& communicator);

/// Collective. Finds where the ranks of `all` run; those that differ in `emulated_node` count as on different nodes.
Communicator survey(mpi::Comm all, int threads, int emulated_node = 0);

// Whether a job was started so that it can work.

/// Throws InputError if a launcher has started several processes, and MPI has made each a job of one rank.
void refuse_copies(int ranks);

/// Throws Error if MPI may not be called from this thread. Warns, where `speaks`, if the program has told MPI that it
/// has one thread and has more.
void check_thread_support(int threads, bool speaks);

}  // namespace halocline::detail
