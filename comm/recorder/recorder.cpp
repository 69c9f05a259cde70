// Communicators and requests.

#include "recorder.hpp"

#include <algorithm>
#include <numeric>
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

void find_neighbours(MPI_Comm comm, Group& group) {
  int topology = MPI_UNDEFINED;
  int count = 0;
  PMPI_Topo_test(comm, &topology);
  std::vector<int>& sources = group.sources;
  if (topology == MPI_CART) {
    PMPI_Cartdim_get(comm, &count);
    sources.resize(2 * static_cast<std::size_t>(count));
    for (std::size_t axis = 0; std::cmp_less(axis, count); ++axis)
      PMPI_Cart_shift(comm, static_cast<int>(axis), 1, &sources[2 * axis], &sources[2 * axis + 1]);
  } else if (topology == MPI_GRAPH) {
    PMPI_Graph_neighbors_count(comm, group.rank, &count);
    sources.resize(count + 1);  // MPI refuses a null array
    PMPI_Graph_neighbors(comm, group.rank, count, sources.data());
    sources.pop_back();
  }
  group.destinations = sources;
  if (topology != MPI_DIST_GRAPH) return;
  int out = 0;
  int weighted = 0;
  PMPI_Dist_graph_neighbors_count(comm, &count, &out, &weighted);
  std::vector<int> weights(std::max(count, out) + 1);
  sources.resize(count + 1);
  group.destinations.resize(out + 1);
  PMPI_Dist_graph_neighbors(comm, count, sources.data(), weights.data(), out, group.destinations.data(),
                            weights.data());
  sources.pop_back();
  group.destinations.pop_back();
}

}  // namespace

std::vector<int> places_in_window(MPI_Group processes, MPI_Win window) {
  int count = 0;
  PMPI_Group_size(processes, &count);
  std::vector<int> members(count);
  std::vector<int> places(count);
  if (count == 0) return places;
  std::iota(members.begin(), members.end(), 0);
  MPI_Group all = MPI_GROUP_NULL;
  PMPI_Win_get_group(window, &all);
  PMPI_Group_translate_ranks(processes, count, members.data(), all, places.data());
  PMPI_Group_free(&all);
  return places;
}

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

void Recorder::count_foreign(const char* name) { count_unmodelled(name + std::string(" on another thread")); }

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
  if (inter == 0) find_neighbours(comm, group);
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

/// A window is a group of its own, since its fences keep no order with the communicator's collectives.
void Recorder::open_window(MPI_Comm comm, MPI_Win window) {
  Group& parent = *group_of(comm);
  Group group{.instance = detail::mpi::child_instance(parent.instance, ++parent.births), .peers = parent.peers};
  if (!group.peers.empty()) group.number = log.add_group(group.peers, group.instance);
  add(group, {.kind = Kind::collective, .peer = MPI_ANY_SOURCE});
  windows[window] = {{std::make_shared<Group>(std::move(group))}};
}

void Recorder::extend(Operation& operation, Transfer transfer) {
  if (operation.request == Transfer::blocking) operation.request = log.new_request();
  transfer.request = operation.request;
  operation.bytes += transfer.bytes;
  polls.pending_bytes += transfer.bytes;
  add(*operation.group, transfer);
}

void Recorder::post(Operation& operation) {
  operation.cancelled = false;
  for (const Transfer& transfer : operation.transfers) {
    if (transfer.peer != MPI_PROC_NULL) extend(operation, transfer);
  }
}

void Recorder::settle(Operation& operation, const MPI_Status* status) {
  if (operation.request == Transfer::blocking) return;
  polls.pending_bytes -= std::exchange(operation.bytes, 0);
  Transfer outcome{.kind = operation.cancelled ? Kind::withdraw : Kind::complete,
                   .request = std::exchange(operation.request, Transfer::blocking)};
  const bool received = status != nullptr && !operation.cancelled && operation.transfers[0].kind == Kind::receive;
  if (received && status->MPI_SOURCE >= 0 && status->MPI_SOURCE < std::ssize(operation.group->peers)) {
    outcome.peer = operation.group->peers[status->MPI_SOURCE];
    outcome.tag = status->MPI_TAG;
  }
  log.add(outcome);
}

void Recorder::start(MPI_Comm comm, Transfers transfers, const MPI_Request* request) {
  const std::shared_ptr<Group>& group = group_of(comm);
  if (request != nullptr) return start({group, std::move(transfers)}, *request);
  for (const Transfer& transfer : transfers) add(*group, transfer);
}

void Recorder::start(Operation operation, MPI_Request request) {
  post(operation);
  if (operation.request != Transfer::blocking) keep(std::move(operation), request);
}

void Recorder::prepare(MPI_Comm comm, Transfers transfers, MPI_Request request) {
  keep({.group = group_of(comm), .transfers = std::move(transfers), .persistent = true}, request);
}

void Recorder::keep(Operation operation, MPI_Request request) {
  Operation& kept = operations_[request];
  release(kept);  // MPI gives all sends that are complete at once the same handle
  kept = std::move(operation);
}

/// A send counts as done once the program cannot wait for it any more.
void Recorder::release(Operation& operation) {
  if (operation.cancelled || (!operation.transfers.empty() && operation.transfers[0].kind == Kind::send))
    settle(operation);
  polls.pending_bytes -= std::exchange(operation.bytes, 0);
}

void Recorder::restart(std::span<const MPI_Request> before, const MPI_Request* after) {
  std::vector<std::pair<Operation, MPI_Request>> renamed;  // one may take another's old handle
  for (const MPI_Request old : before) {
    const MPI_Request now = *after++;
    const auto found = operations_.find(old);
    if (found == operations_.end() || !found->second.persistent) continue;
    settle(found->second);
    post(found->second);
    if (now != old) renamed.emplace_back(std::move(operations_.extract(found).mapped()), now);
  }
  for (auto& [operation, request] : renamed) keep(std::move(operation), request);
}

void Recorder::complete(MPI_Request request, const MPI_Status& status) {
  const auto found = operations_.find(request);
  if (found == operations_.end()) return;
  Operation& operation = found->second;
  int cancelled = 0;
  if (operation.cancelled) PMPI_Test_cancelled(&status, &cancelled);
  operation.cancelled = cancelled != 0;
  settle(operation, &status);
  if (!operation.persistent) operations_.erase(found);
}

void Recorder::cancel(MPI_Request request) {
  if (const auto found = operations_.find(request); found != operations_.end()) found->second.cancelled = true;
}

void Recorder::forget(MPI_Request request) {
  if (const auto node = operations_.extract(request); !node.empty()) release(node.mapped());
}

}  // namespace halocline::recorder
