#pragma once

// The state of a recording. Nothing here may change what the program does: a failure only ends up in a message.

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "all_of_mpi.hpp"
#include "event_log/detail/log.hpp"
#include "polls.hpp"

namespace halocline::recorder {

using detail::tracing::Log;
using detail::tracing::Summary;
using trace::Activity;
using trace::Kind;
using trace::Pattern;
using trace::Transfer;
using trace::Way;

/// What is known of a communicator.
struct Group {
  std::uint64_t instance = 0;
  std::uint64_t births = 0;  ///< Of communicators made from it.
  bool inter = false;
  int rank = 0;
  std::vector<std::int32_t> peers;  ///< Their ranks in the job. Empty if some are outside it.
  std::uint32_t number = 0;         ///< In the log.
  // Of its topology, in the order of a neighbourhood collective's arguments:
  std::vector<int> sources{};
  std::vector<int> destinations{};
};

/// Their peers are ranks of a communicator, or wildcards.
using Transfers = std::vector<Transfer>;

/// What an MPI request stands for.
struct Operation {
  std::shared_ptr<Group> group;
  Transfers transfers{};
  bool persistent = false;
  bool cancelled = false;
  std::uint64_t request = Transfer::blocking;  ///< The log's number for it, while it is under way.
  std::int64_t bytes = 0;                      ///< Under way.
};

struct Window {
  Operation accesses;  ///< Since the last synchronisation.
  // Of the epochs that MPI_Win_start and MPI_Win_post have begun:
  std::vector<int> targets{};
  std::vector<int> origins{};
};

class Recorder {
 public:
  /// The recorder, if it runs and this is the thread that started it.
  static Recorder* current();
  /// The same for an MPI call that is not made from within another. Other threads' calls are only counted.
  static Recorder* for_call(const char* name) {
    Recorder* const recorder = running.load(std::memory_order_acquire);
    if (recorder == nullptr) return nullptr;
    if (recorder->log.on_own_thread()) return recorder->in_call ? nullptr : recorder;
    recorder->count_foreign(name);
    return nullptr;
  }

  // A recording spans MPI's life or, in a program whose MPI is out of sight, that of Kokkos.
  static void check_mpi();
  static void start_with_mpi();
  static void start_with_kokkos();
  static void finish_with_mpi();
  static void finish_with_kokkos();

  Recorder(std::string folder, const std::string& temporary_path, Summary summary);

  void count_unmodelled(const std::string& name);

  const std::shared_ptr<Group>& group_of(MPI_Comm comm);
  /// Takes note of a new communicator, whose ranks all give the same instance.
  void adopt(MPI_Comm comm, std::uint64_t instance);
  /// The same for one that has no parent in common to all its ranks: it is told by how many had those before.
  void adopt_by_ranks(MPI_Comm comm);

  void open_window(MPI_Comm comm, MPI_Win window);

  /// Writes down a transfer, unless its peer is MPI_PROC_NULL.
  void add(const Group& group, Transfer transfer);
  /// Writes one down as part of an operation, which is then under way.
  void extend(Operation& operation, Transfer transfer);
  /// The same for all of its own.
  void post(Operation& operation);
  /// Ends what is under way. The status says what a wildcard has matched.
  void settle(Operation& operation, const MPI_Status* status = nullptr);

  /// The transfers complete through `request`, or in the present call if that is null.
  void start(MPI_Comm comm, Transfers transfers, const MPI_Request* request = nullptr);
  void start(Operation operation, MPI_Request request);
  /// Only remembers them, for `restart`.
  void prepare(MPI_Comm comm, Transfers transfers, MPI_Request request);
  void keep(Operation operation, MPI_Request request);
  /// Starts persistent requests, whose handles were these `before` the call.
  void restart(std::span<const MPI_Request> before, const MPI_Request* after);
  void complete(MPI_Request request, const MPI_Status& status);
  void cancel(MPI_Request request);
  void forget(MPI_Request request);

  /// Sets `handles`, since MPI overwrites the program's.
  void remember(int count, const MPI_Request* requests) {
    handles.resize(requests != nullptr && count > 0 ? count : 0);
    for (MPI_Request& handle : handles) handle = *requests++;
  }

  Log log;
  Polls polls{log};
  bool in_call = false;
  std::unordered_map<MPI_Win, Window> windows;
  std::unordered_map<MPI_Message, Operation> matched;  ///< By MPI_Mprobe, and yet to be received.
  std::unordered_map<MPI_Comm, std::uint64_t> unborn;  ///< Instances from MPI_Comm_idup, until their first use.
  // Room for the calls that start and complete requests:
  std::vector<MPI_Request> handles;
  std::vector<MPI_Status> statuses;

 private:
  static void begin(Summary summary);
  void count_foreign(const char* name);
  void end(const std::string& unmodelled_names, bool all_written);
  void release(Operation& operation);
  void measure_polls();

  static inline std::atomic<Recorder*> running = nullptr;

  std::string folder_;
  std::mutex summary_mutex_;
  Summary summary_;
  std::map<std::vector<std::int32_t>, std::uint64_t> births_by_ranks_;
  int group_key_ = MPI_KEYVAL_INVALID;
  std::unordered_map<MPI_Request, Operation> operations_;
};

/// The size of so many elements. The type of none need not be valid.
std::int64_t bytes_in(std::int64_t count, MPI_Datatype type);

/// The ranks that these processes have in the window's group.
std::vector<int> places_in_window(MPI_Group processes, MPI_Win window);

}  // namespace halocline::recorder
