#pragma once

// The state of a recording. Nothing here may change what the program does: a failure only ends up in a message.

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include <mpi.h>

#include "event_log/detail/log.hpp"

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
};

/// What an MPI request stands for. Its peer is a rank of the communicator, or a wildcard.
struct Operation {
  std::shared_ptr<Group> group;
  Transfer transfer;
  bool persistent = false;
  bool cancelled = false;
};

class Recorder {
 public:
  /// The recorder, if it runs and this is the thread that started it.
  static Recorder* current();
  /// The same for an MPI call that is not made from within another. Other threads' calls are only counted.
  static Recorder* for_call(const char* name);

  // A recording spans MPI's life or, in a program whose MPI is out of sight, that of Kokkos.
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

  /// Writes down a transfer, unless its peer is MPI_PROC_NULL.
  void add(const Group& group, Transfer transfer);
  /// The same for an operation that completes through `request`, or in the present call if that is null.
  void start(Operation operation, const MPI_Request* request);
  /// Only remembers it, for `restart`.
  void keep(Operation operation, MPI_Request request);
  void restart(MPI_Request request);
  void complete(MPI_Request request, const MPI_Status& status);
  void cancel(MPI_Request request);
  void forget(MPI_Request request);

  Log log;
  std::unordered_map<MPI_Message, Operation> matched;  ///< By MPI_Mprobe, and yet to be received.
  std::unordered_map<MPI_Comm, std::uint64_t> unborn;  ///< Instances from MPI_Comm_idup, until their first use.
  // Room for the calls that complete requests:
  std::vector<MPI_Request> handles;
  std::vector<MPI_Status> statuses;

 private:
  static void begin(Summary summary);
  void end(const std::string& unmodelled_names, bool all_written);
  void release(const Operation& operation);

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

}  // namespace halocline::recorder
