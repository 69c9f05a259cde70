#pragma once

// Where the library tells a running Trace what it does. Without one, each hook costs a test of one pointer.

#include <atomic>
#include <map>
#include <vector>

#include "event_log/detail/log.hpp"
#include "mpi.hpp"

namespace halocline::detail::tracing {

/// A Log, for the ranks of one communicator.
class Tracer {
 public:
  /// The one that runs on this thread, if any.
  static Tracer* current() {
    Tracer* const tracer = running.load(std::memory_order_relaxed);
    return tracer != nullptr && tracer->log.on_own_thread() ? tracer : nullptr;
  }

  Tracer(mpi::Comm job, std::string temporary_path) : log(std::move(temporary_path)), job_(std::move(job)) {}

  /// Notes a transfer whose peer is a rank of `comm`.
  void add(const mpi::Comm& comm, Transfer transfer);
  /// The same for one that completes later. Returns its request.
  std::uint64_t post(const mpi::Comm& comm, Transfer transfer);

  static inline std::atomic<Tracer*> running = nullptr;
  Log log;

 private:
  struct Group {
    std::uint32_t number = 0;
    std::vector<std::int32_t> ranks;
  };

  mpi::Comm job_;
  std::map<std::uint64_t, Group> groups_;  // by instance
};

/// The span of a call, or of a task.
class Scope {
 public:
  Scope(Activity activity, std::string_view name) : activity_(activity) {
    if (tracer_ != nullptr) tracer_->log.enter(activity, name);
  }
  explicit Scope(std::uint32_t task) : activity_(Activity::task) {
    if (tracer_ != nullptr) tracer_->log.enter_task(task);
  }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() {
    if (tracer_ != nullptr) tracer_->log.leave(activity_);
  }

  void add(const mpi::Comm& comm, const Transfer& transfer) const {
    if (tracer_ != nullptr) tracer_->add(comm, transfer);
  }

  /// What a window carries. It has no envelope, so its tag is one that no message has.
  void add_window(const mpi::Comm& comm, Kind kind, int peer, std::size_t bytes, bool in_place = false) const {
    constexpr int window_tag = 1 << 30;
    if (tracer_ == nullptr || (bytes == 0 && !in_place)) return;
    tracer_->add(comm, {.kind = kind,
                        .way = in_place ? Way::in_place : Way::window,
                        .peer = peer,
                        .tag = window_tag,
                        .bytes = static_cast<std::int64_t>(bytes)});
  }

 private:
  Tracer* tracer_ = Tracer::current();
  Activity activity_;
};

class CollectiveScope : Scope {
 public:
  CollectiveScope(std::string_view name, const mpi::Comm& comm, Pattern pattern, std::size_t bytes = 0,
                  int root = Transfer::any)
      : Scope(Activity::collective, name) {
    add(comm, {.kind = Kind::collective, .pattern = pattern, .peer = root, .bytes = static_cast<std::int64_t>(bytes)});
  }
};

}  // namespace halocline::detail::tracing
