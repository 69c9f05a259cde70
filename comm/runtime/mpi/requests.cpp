#include <utility>
#include <vector>

#include "handle.hpp"
#include "runtime/detail/tracing.hpp"

namespace halocline::detail::mpi {
namespace {

struct Detached {
  std::vector<MPI_Request> requests;
  std::shared_ptr<void> buffers;
};

void (*last_action)() = nullptr;

/// MPI_Finalize first deletes the attributes of MPI_COMM_SELF, whoever calls it, and so waits for all on this list.
std::vector<Detached>& detached() {
  static std::vector<Detached>* const list = [] {
    const auto at_end = [](MPI_Comm, int, void* attribute, void*) -> int {
      if (last_action != nullptr) last_action();
      for (Detached& one : std::exchange(*static_cast<std::vector<Detached>*>(attribute), {})) {
        MPI_Waitall(static_cast<int>(one.requests.size()), one.requests.data(), MPI_STATUSES_IGNORE);
      }
      return MPI_SUCCESS;
    };
    auto* const fresh = new std::vector<Detached>;  // never deleted: MPI may end after static objects have
    int key = MPI_KEYVAL_INVALID;
    check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_end, &key, nullptr), "MPI_Comm_create_keyval");
    check(MPI_Comm_set_attr(MPI_COMM_SELF, key, fresh), "MPI_Comm_set_attr");
    check(MPI_Comm_free_keyval(&key), "MPI_Comm_free_keyval");
    return fresh;
  }();
  return *list;
}

/// Whether all have completed.
bool test_all(std::vector<MPI_Request>& requests) {
  if (requests.empty()) return true;
  int done = 0;
  check(MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE), "MPI_Testall");
  if (done != 0) requests.clear();
  return done != 0;
}

}  // namespace

void before_finish(void (*action)()) {
  last_action = action;
  detached();
}

struct Requests::Handle {
  std::vector<MPI_Request> requests;
  std::vector<bool> receives;         // which of them are
  std::vector<std::uint64_t> traced;  // the numbers that a trace has given them

  MPI_Request* add(bool receive) {
    receives.resize(requests.size());
    receives.push_back(receive);
    return &requests.emplace_back();
  }

  void trace_post(const Comm& comm, tracing::Kind kind, int peer, int tag, std::size_t bytes) {
    if (tracing::Tracer* const tracer = tracing::Tracer::current())
      traced.push_back(tracer->post(comm, {.kind = kind, .peer = peer, .tag = tag, .bytes = std::int64_t(bytes)}));
  }

  /// Only within a call that waits. A poll in the midst of computation holds nothing up, whatever it finds.
  void trace_completion() {
    tracing::Tracer* const tracer = tracing::Tracer::current();
    if (tracer != nullptr && !tracer->log.in_call()) return;
    for (const std::uint64_t request : tracer != nullptr ? std::span(traced) : std::span<std::uint64_t>())
      tracer->log.add({.kind = tracing::Kind::complete, .request = request});
    traced.clear();
  }
};

Requests::Requests() : handle_(std::make_unique<Handle>()) {}

Requests::~Requests() = default;

void Requests::reserve(std::size_t messages, std::size_t total_bytes) {
  handle_->requests.reserve(messages + total_bytes / max_piece_bytes);
  handle_->receives.reserve(handle_->requests.capacity());
}

void Requests::send(const Comm& comm, ConstBytes data, int peer, int tag) {
  const tracing::Scope traced(tracing::Activity::send, "MPI_Isend");
  handle_->trace_post(comm, tracing::Kind::send, peer, tag, data.size());
  in_pieces(data, [&](const std::byte* piece, int bytes) {
    check(MPI_Isend(piece, bytes, MPI_BYTE, peer, tag, comm.handle().comm, handle_->add(false)), "MPI_Isend");
  });
}

void Requests::receive(const Comm& comm, Bytes data, int peer, int tag) {
  const tracing::Scope traced(tracing::Activity::receive, "MPI_Irecv");
  handle_->trace_post(comm, tracing::Kind::receive, peer, tag, data.size());
  in_pieces(data, [&](std::byte* piece, int bytes) {
    check(MPI_Irecv(piece, bytes, MPI_BYTE, peer, tag, comm.handle().comm, handle_->add(true)), "MPI_Irecv");
  });
}

bool Requests::test() {
  const bool done = test_all(handle_->requests);
  if (done && !handle_->traced.empty()) handle_->trace_completion();
  return done;
}

void Requests::wait() {
  if (handle_->requests.empty() && handle_->traced.empty()) return;
  const tracing::Scope traced(tracing::Activity::wait, "MPI_Waitall");
  handle_->trace_completion();
  check(MPI_Waitall(static_cast<int>(handle_->requests.size()), handle_->requests.data(), MPI_STATUSES_IGNORE),
        "MPI_Waitall");
  handle_->requests.clear();
}

void Requests::cancel() {
  for (std::size_t i = 0; i < handle_->requests.size(); ++i) {
    MPI_Request& request = handle_->requests[i];
    if (handle_->receives[i]) {
      check(MPI_Cancel(&request), "MPI_Cancel");
      check(MPI_Wait(&request, MPI_STATUS_IGNORE), "MPI_Wait");
    } else {
      check(MPI_Request_free(&request), "MPI_Request_free");
    }
  }
  handle_->traced.clear();
  handle_->requests.clear();
}

void Requests::detach(std::shared_ptr<void> buffers) {
  detached().push_back({std::exchange(handle_->requests, {}), std::move(buffers)});
  for (Detached& one : detached()) test_all(one.requests);
  std::erase_if(detached(), [](const Detached& one) { return one.requests.empty(); });
}

}  // namespace halocline::detail::mpi
