#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <halocline/comm/communicator.hpp>

namespace halocline {

struct RuntimeOptions {
  /// Threads a rank. With 0, it is OMP_NUM_THREADS or Kokkos's own setting if there is one, and otherwise the rank's
  /// share of the cores that it may use. If the program started Kokkos, its choice stands.
  int threads = 0;
};

/// Starts MPI and then Kokkos, unless the program has, and ends only what it started. Collective.
///
/// Throws InputError under the launcher of another MPI, which would start many jobs of one rank, and if more threads
/// are asked for than MPI allows.
///
/// In a CUDA build each rank takes a GPU by its place on the node, unless Kokkos's own settings name one.
///
/// Arguments that begin with --kokkos- go to Kokkos and are removed. If an exception unwinds through the guard, MPI is
/// not finalized: that would wait for ranks that may never come, whereas now the launcher ends the job.
///
/// An exception that nothing catches, on any thread, acts as `fail`, with status 2 for an InputError. A program's own
/// std::terminate handler is left in place.
class Runtime {
 public:
  Runtime(int& argc, char**& argv, const RuntimeOptions& options = {});
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  /// All ranks, in a message space apart from the program's own.
  [[nodiscard]] const Communicator& world() const { return *world_; }

  /// Ends every rank of the job. Not collective.
  [[noreturn]] static void abort(int status);
  /// The same, after writing the rank and the cause to standard error.
  [[noreturn]] static void fail(std::string_view cause, int status = 1);

 private:
  void end();

  int exceptions_;
  bool started_mpi_;
  bool started_kokkos_ = false;
  std::optional<Communicator> world_;
};

/// If not, every job has one rank, and all else works alike.
bool built_with_mpi();

/// The name and version of the MPI library, or "no MPI". Needs no Runtime.
std::string mpi_library_name();

/// The addresses on their bus of the GPUs that this process can use; none in a build for the host.
std::vector<std::string> visible_gpus();

/// How many ranks the launcher says that it started; 1 without a launcher. Needs no Runtime.
int launched_ranks();
/// Which of them this process is.
int launched_rank();

}  // namespace halocline
