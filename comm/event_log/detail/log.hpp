#pragma once

// Writes one rank's file of a trace. The recorder shares it, so it needs nothing but the C++ library, and it reports
// failure only at the end.

#include <array>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <span>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include "alignment.hpp"

namespace halocline::detail::tracing {

/// What a file says of its rank and its job.
struct Summary {
  std::int64_t run = 0;  ///< The same on all ranks, and in no other trace.
  int rank = 0;
  int ranks = 1;
  int node = 0;  ///< Any number that the ranks of a node share.
  int socket = -1;
  int threads = 1;
  std::string program;
  std::string emulated;
  std::array<Alignment, 2> alignments{};             ///< Before the run and after it.
  std::map<std::string, std::int64_t> unmodelled{};  ///< Calls, by name.
};

/// A number for Summary::run.
std::int64_t new_run_number();

/// Only the thread that made it may use it.
class Log {
 public:
  /// Writes to `temporary_path`, which it removes unless it is committed.
  explicit Log(std::string temporary_path);
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log();

  [[nodiscard]] bool on_own_thread() const { return std::this_thread::get_id() == thread_; }
  [[nodiscard]] bool in_call() const { return call_depth_ > 0; }
  /// How many have been written.
  [[nodiscard]] std::uint64_t stamps() const { return stamps_; }
  /// Why the file cannot be written; empty so far as it can.
  [[nodiscard]] const std::string& failure() const { return failure_; }

  /// A call within a call becomes part of the outer one.
  void enter(Activity activity, std::string_view name);
  /// At an earlier time, which must not lie before the last stamp's.
  void enter(Activity activity, std::string_view name, const Times& times);
  void enter_task(std::uint32_t number);
  /// Of the innermost `enter`, if that was for this activity. A program's regions need not nest with anything.
  void leave(Activity activity);

  /// The time that tracing itself takes counts as stolen, and not as the program's.
  Times now();
  void charge(std::int64_t nanoseconds) { clock_.charge(nanoseconds); }

  /// Returns the group's number.
  std::uint32_t add_group(std::span<const std::int32_t> ranks, std::uint64_t instance);
  std::uint64_t new_request() { return ++requests_; }
  void add(const Transfer& transfer) { put(&transfer); }

  /// Leaves all that is open.
  void stop();
  /// Ends the file, and flushes it to storage.
  void close(const Summary& summary);
  /// Gives it its name in `folder`. Rank 0 also removes the files of an earlier trace's further ranks.
  void commit(const std::string& folder, const Summary& summary);
  /// Removes the file, unless it is committed.
  void discard();

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  using Record = std::array<std::byte, record_bytes>;

  std::uint32_t number_of(std::string_view name);
  void begin(Activity activity, std::uint32_t name, const Times& times);
  void put(const void* record);
  void put_text(Text head, std::span<const std::byte> bytes);
  void stamp(const Stamp& stamp);
  void measure_cost();
  void spill();
  void check(bool succeeded);

  std::string path_;
  std::string failure_;
  int descriptor_;
  std::uint64_t room_;  // in the file
  std::thread::id thread_ = std::this_thread::get_id();
  std::vector<Record> buffer_;
  std::size_t used_ = 0;

  ThreadClock clock_;
  std::unordered_map<std::string, std::uint32_t, Hash, std::equal_to<>> names_;
  std::vector<Activity> open_;
  int call_depth_ = 0;
  std::uint64_t stamps_ = 0;
  std::int64_t stamp_cost_ = 0;      // in nanoseconds
  std::int64_t charged_before_ = 0;  // the run
  std::uint32_t groups_ = 0;
  std::uint64_t requests_ = 0;
};

/// What a launcher whose nodes are all one host says of them, in HALOCLINE_PRETEND_NODES. Empty on real nodes.
inline std::string pretend_nodes() {
  const char* const description = std::getenv("HALOCLINE_PRETEND_NODES");
  return description != nullptr ? description : "";
}

}  // namespace halocline::detail::tracing
