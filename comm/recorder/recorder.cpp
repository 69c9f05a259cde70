// Communicators and requests.

#include "recorder.hpp"

#include <algorithm>
#include <utility>

#include "runtime/detail/mpi_identity.hpp"

namespace halocline::recorder {
namespace {

using detail::mpi::ranks_in;

/// Both sides of an intercommunicator give the same list.
std::vector<std::int32_t> members_of(MPI_Comm comm) {
  std::vector<std::int32_t> members = ranks_in(MPI_COMM_WORLD, comm);
  int inter = 0;
  PMPI_Comm_test_inter(comm, &inter);
  if (inter == 0) return members;
  std::ranges::copy(ranks_in(MPI_COMM_WORLD, comm, true), std::back_inserter(members));
  std::ranges::sort(members);
  return members;
}

}  // namespace

std::int64_t bytes_in(std::int64_t count, MPI_Datatype type) {
  MPI_Count size = 0;
#if MPI_VERSION >= 4
  if (count > 0) PMPI_Type_size_c(type, &size);
#else
  if (count > 0) PMPI_Type_size_x(type, &size);
#endif
  return count * size;
}

Recorder::Recorder(std::string folder, const std::string& temporary_path, Summary summary)
    : log(temporary_path), folder_(std::move(folder)), summary_(std::move(summary)) {}

Recorder* Recorder::current() {
  Recorder* const recorder = running.load(std::memory_order_acquire);
  return recorder != nullptr && recorder->log.on_own_thread() ? recorder : nullptr;
}

Recorder* Recorder::for_call(const char* name) {
  Recorder* const recorder = running.load(std::memory_order_acquire);
  if (recorder == nullptr) return nullptr;
  if (recorder->log.on_own_thread()) return recorder->log.in_call() ? nullptr : recorder;
  recorder->count_unmodelled(name + std::string(" on another thread"));
  return nullptr;
}

void Recorder::count_unmodelled(const std::string& name) {
  const std::scoped_lock lock(summary_mutex_);
  ++summary_.unmodelled[name];
}

void Recorder::adopt(MPI_Comm comm, std::uint64_t instance) {
  unborn.erase(comm);
  if (group_key_ == MPI_KEYVAL_INVALID) {
    const auto free = [](MPI_Comm, int, void* attribute, void*) -> int {
      delete static_cast<std::shared_ptr<Group>*>(attribute);
      return MPI_SUCCESS;
    };
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free, &group_key_, nullptr);
  }
  int inter = 0;
  PMPI_Comm_test_inter(comm, &inter);
  Group group{.instance = instance, .inter = inter != 0, .peers = ranks_in(MPI_COMM_WORLD, comm, inter != 0)};
  PMPI_Comm_rank(comm, &group.rank);
  const std::vector<std::int32_t> members = members_of(comm);
  if (std::ranges::min(members) < 0) {
    group.peers.clear();
  } else {
    group.number = log.add_group(members, instance);
  }
  PMPI_Comm_set_attr(comm, group_key_, new std::shared_ptr(std::make_shared<Group>(std::move(group))));
}

void Recorder::adopt_by_ranks(MPI_Comm comm) {
  adopt(comm, detail::mpi::child_instance(~std::uint64_t{0} / 3, ++births_by_ranks_[members_of(comm)]));
}

const std::shared_ptr<Group>& Recorder::group_of(MPI_Comm comm) {
  std::shared_ptr<Group>* group = nullptr;
  int found = 0;
  if (group_key_ != MPI_KEYVAL_INVALID) PMPI_Comm_get_attr(comm, group_key_, &group, &found);
  if (found != 0) return *group;
  const auto expected = unborn.find(comm);
  adopt(comm, expected != unborn.end() ? expected->second : comm == MPI_COMM_WORLD ? 0 : 1);
  return group_of(comm);
}

void Recorder::add(const Group& group, Transfer transfer) {
  if (group.peers.empty()) return count_unmodelled("communication with other jobs");
  if (transfer.peer == MPI_PROC_NULL) return;
  transfer.group = group.number;
  transfer.peer = transfer.peer == MPI_ANY_SOURCE ? Transfer::any : group.peers[transfer.peer];
  if (transfer.tag == MPI_ANY_TAG) transfer.tag = Transfer::any;
  log.add(transfer);
}

void Recorder::start(Operation operation, const MPI_Request* request) {
  if (request != nullptr) operation.transfer.request = log.new_request();
  add(*operation.group, operation.transfer);
  if (request != nullptr && operation.transfer.peer != MPI_PROC_NULL) keep(std::move(operation), *request);
}

void Recorder::keep(Operation operation, MPI_Request request) {
  Operation& kept = operations_[request];
  release(kept);  // MPI gives all sends that are complete at once the same handle
  kept = std::move(operation);
}

/// A send counts as done once the program cannot wait for it any more.
void Recorder::release(const Operation& operation) {
  if (operation.transfer.kind == Kind::send && operation.transfer.request != Transfer::blocking)
    log.add({.kind = Kind::complete, .request = operation.transfer.request});
}

void Recorder::restart(MPI_Request request) {
  const auto found = operations_.find(request);
  if (found == operations_.end() || !found->second.persistent) return;
  Operation& operation = found->second;
  operation.cancelled = false;
  operation.transfer.request = log.new_request();
  add(*operation.group, operation.transfer);
}

void Recorder::complete(MPI_Request request, const MPI_Status& status) {
  const auto found = operations_.find(request);
  if (found == operations_.end() || found->second.transfer.request == Transfer::blocking) return;
  Operation& operation = found->second;
  int cancelled = 0;
  if (operation.cancelled) PMPI_Test_cancelled(&status, &cancelled);
  const bool received = operation.transfer.kind == Kind::receive && cancelled == 0;
  add(*operation.group, {.kind = cancelled != 0 ? Kind::withdraw : Kind::complete,
                         .peer = received ? status.MPI_SOURCE : MPI_ANY_SOURCE,
                         .tag = received ? status.MPI_TAG : 0,
                         .request = std::exchange(operation.transfer.request, Transfer::blocking)});
  if (!operation.persistent) operations_.erase(found);
}

void Recorder::cancel(MPI_Request request) {
  if (const auto found = operations_.find(request); found != operations_.end()) found->second.cancelled = true;
}

void Recorder::forget(MPI_Request request) {
  const auto node = operations_.extract(request);
  if (node.empty()) return;
  const Operation& operation = node.mapped();
  if (!operation.cancelled) return release(operation);
  log.add({.kind = Kind::withdraw, .request = operation.transfer.request});
}

}  // namespace halocline::recorder
