#pragma once

// Every MPI call of the library is behind this header, which itself needs no MPI. Failures throw Error.
// There are two implementations, of which the build takes one: ../mpi, and ../no_mpi for a job of one rank.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/box.hpp>

namespace halocline::detail::mpi {

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;

/// False in the implementation without MPI.
bool available();
/// Starts MPI unless the program has; tells whether it did.
bool start(int& argc, char**& argv);
/// What MPI lets this process do with threads.
struct ThreadSupport {
  bool other_threads = true;  ///< It may have several.
  bool this_thread = true;    ///< The calling one may call MPI.
};
ThreadSupport thread_support();
/// Whether MPI has started and not yet ended.
bool running();
void finish();
/// Has MPI_Finalize call `action`, whoever calls that, while messages can still be sent. There is one such action.
void before_finish(void (*action)());
/// This process's rank, and the job's size; 0 and 1 unless MPI is running.
std::pair<int, int> place_in_world();
/// As Comm::fortran_handle, of MPI's own communicator of all ranks.
int world_handle();
int self_handle();
[[noreturn]] void abort_job(int status);
std::string library_name();
/// Whether MPI says that its buffers may be in the memory of the execution space that Kokkos calls so.
bool takes_memory_of(const std::string& space_name);

/// MPI counts in int, so messages longer than this go in pieces.
inline constexpr std::size_t max_piece_bytes = std::size_t{1} << 30;

struct Envelope {
  int sender = 0;
  std::size_t bytes = 0;
};

/// Owns a communicator. All but rank, size and the point-to-point calls are collective.
class Comm {
 public:
  static Comm duplicate_world();
  [[nodiscard]] Comm duplicate() const;
  /// The ranks that can share memory with this one.
  [[nodiscard]] Comm split_shared() const;
  [[nodiscard]] Comm split(int colour) const;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  /// A number on which its ranks agree, and which tells it from their other communicators.
  [[nodiscard]] std::uint64_t instance() const;
  /// As MPI_Comm_c2f gives it, for a library that takes an MPI_Comm.
  [[nodiscard]] int fortran_handle() const;
  /// Where its ranks are in `job`; negative for those outside it. Not collective.
  [[nodiscard]] std::vector<std::int32_t> ranks_in(const Comm& job) const;

  void barrier() const;
  /// A barrier whose early ranks sleep.
  void sleeping_barrier() const;
  void broadcast(Bytes data, int root) const;
  /// `all` matters only on the root.
  void gather(ConstBytes mine, Bytes all, int root) const;
  [[nodiscard]] std::vector<std::string> all_gather(const std::string& mine) const;
  void all_reduce(std::span<double> values, Reduction reduction) const;
  void all_reduce(std::span<std::int64_t> values, Reduction reduction) const;
  void all_reduce(std::span<std::uint64_t> values, Reduction reduction) const;
  // Into a buffer of their own, with at most max_piece_bytes of one rank or for one:
  void sum(std::span<const float> mine, std::span<float> total) const;
  void all_gather(ConstBytes mine, Bytes all) const;
  void all_to_all(ConstBytes for_each, Bytes from_each) const;
  /// The least of all ranks' values. A rank that gives `meanwhile` calls it again and again as it waits.
  [[nodiscard]] int least(int value, void (*meanwhile)() = nullptr) const;

  /// Trades the r-th value for the one that rank r has for this rank.
  void all_to_all(std::span<std::uint64_t> values) const;

  void send(ConstBytes data, int peer) const;
  void receive(Bytes data, int peer) const;
  /// Says whether a message has come, and leaves it there. Either way, MPI moves whatever it has under way.
  [[nodiscard]] std::optional<Envelope> probe(int tag) const;
  /// The same, but it takes a short message, and names its sender.
  [[nodiscard]] std::optional<int> try_receive(Bytes data, int tag) const;

  struct Handle;
  explicit Comm(std::shared_ptr<const Handle> handle);
  [[nodiscard]] const Handle& handle() const { return *handle_; }

 private:
  std::shared_ptr<const Handle> handle_;
  int rank_ = 0;
  int size_ = 0;
};

/// Messages in flight. It allocates only when it holds more than it ever has or was told to reserve.
class Requests {
 public:
  Requests();
  Requests(const Requests&) = delete;
  Requests& operator=(const Requests&) = delete;
  ~Requests();

  void reserve(std::size_t messages, std::size_t total_bytes);
  void send(const Comm& comm, ConstBytes data, int peer, int tag);
  void receive(const Comm& comm, Bytes data, int peer, int tag);
  /// Whether all have completed.
  bool test();
  void wait();
  /// Withdraws the receives, and lets go of the sends, whose bytes MPI may go on reading.
  void cancel();
  /// Lets them complete unattended, at the latest as MPI ends. Until then it keeps `buffers`.
  void detach(std::shared_ptr<void> buffers);

 private:
  struct Handle;
  std::unique_ptr<Handle> handle_;
};

/// A segment of memory for each rank of a node, which all of them can load from and store to.
class Window {
 public:
  /// Collective, as is destruction. Throws Error, on all ranks alike, if the node cannot provide the memory.
  Window(const Comm& node, std::size_t bytes);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  /// Aligned to a page.
  [[nodiscard]] std::byte* segment(int node_rank) const;

 private:
  struct Handle;
  std::unique_ptr<Handle> handle_;
};

/// Part of an array, in C order, that is stored from `offset` on in a file. The spans have a number for each axis.
struct FileRegion {
  std::int64_t offset = 0;
  int element_bytes = 1;
  std::span<const Index> extents;
  std::span<const Index> start;
  std::span<const Index> counts;

  /// The place in the file of the region's `element`-th, in C order.
  [[nodiscard]] std::int64_t offset_of(Index element) const {
    Index place = 0;
    for (Index axis = std::ssize(extents) - 1, stride = element_bytes; axis >= 0; stride *= extents[axis--]) {
      place += (start[axis] + element % counts[axis]) * stride;
      element /= counts[axis];
    }
    return offset + place;
  }
};

/// Calls open(name) with the path and, if that returns false, perhaps with another name for the same file. Keep the
/// result while the file is open.
std::shared_ptr<void> open_by_any_name(const std::string& path, const std::function<bool(const std::string&)>& open);

/// An open file. Every call is collective, though a failure may show on some ranks only.
class File {
 public:
  enum class Access : std::uint8_t { read, write };

  File(const Comm& comm, const std::string& path, Access access);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  void read(const FileRegion& region, Bytes data);
  void write(const FileRegion& region, ConstBytes data);
  void close();

 private:
  struct Handle;
  std::unique_ptr<Handle> handle_;
};

}  // namespace halocline::detail::mpi
