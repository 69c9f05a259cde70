#include <array>
#include <chrono>
#include <cstdlib>
#include <numeric>
#include <thread>

#include <dlfcn.h>
#include <fmt/format.h>

#include <halocline/base/text.hpp>
#include <halocline/mpi_models/error.hpp>

#include "handle.hpp"
#include "runtime/detail/tracing.hpp"

namespace halocline::detail::mpi {
namespace {

using tracing::Activity;
using tracing::CollectiveScope;
using tracing::Kind;
using tracing::Pattern;

constexpr int blocking_tag = 0;

template <class T>
void reduce_in_place(const Comm& comm, std::span<T> values, MPI_Datatype type, Reduction reduction) {
  const CollectiveScope traced("MPI_Allreduce", comm, Pattern::all_reduce, values.size_bytes());
  const std::array<MPI_Op, 3> operations{MPI_MIN, MPI_MAX, MPI_SUM};
  in_pieces(std::as_writable_bytes(values), [&](std::byte* piece, int bytes) {
    check(MPI_Allreduce(MPI_IN_PLACE, piece, bytes / static_cast<int>(sizeof(T)), type,
                        operations[static_cast<std::size_t>(reduction)], comm.handle().comm),
          "MPI_Allreduce");
  });
}

void broadcast_pieces(const Comm& comm, Bytes data, int root) {
  in_pieces(data, [&](std::byte* piece, int bytes) {
    check(MPI_Bcast(piece, bytes, MPI_BYTE, root, comm.handle().comm), "MPI_Bcast");
  });
}

template <class Create>
Comm make_child(const char* call, const Comm& parent, Create create) {
  const CollectiveScope traced(call, parent, Pattern::barrier);
  return Comm(make_handle(call, parent.handle().next_instance(), create));
}

}  // namespace

void fail(int code, std::string_view call) {
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw Error(fmt::format("{} failed: {}", call, text.data()));
}

bool available() { return true; }

bool start(int& argc, char**& argv) {
  int started = 0;
  int finalized = 0;
  check(MPI_Finalized(&finalized), "MPI_Finalized");
  if (finalized != 0) throw Error("MPI has been finalized, and cannot start again");
  check(MPI_Initialized(&started), "MPI_Initialized");
  if (started != 0) return false;
  int provided = 0;
  check(MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided), "MPI_Init_thread");
  return true;
}

ThreadSupport thread_support() {
  int level = MPI_THREAD_SINGLE;
  int is_main = 0;
  check(MPI_Query_thread(&level), "MPI_Query_thread");
  check(MPI_Is_thread_main(&is_main), "MPI_Is_thread_main");
  return {.other_threads = level >= MPI_THREAD_FUNNELED, .this_thread = is_main != 0 || level >= MPI_THREAD_SERIALIZED};
}

/// Open MPI and MPICH answer through functions such as MPIX_Query_cuda_support, which other builds lack.
bool takes_memory_of(const std::string& space_name) {
  void* const query = dlsym(RTLD_DEFAULT, fmt::format("MPIX_Query_{}_support", lower_case(space_name)).c_str());
  return query != nullptr && reinterpret_cast<int (*)()>(query)() != 0;
}

bool running() {
  int started = 0;
  int finalized = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&finalized);
  return started != 0 && finalized == 0;
}

void finish() {
  if (running()) MPI_Finalize();
}

std::pair<int, int> place_in_world() {
  std::pair place(0, 1);
  if (!running()) return place;
  check(MPI_Comm_rank(MPI_COMM_WORLD, &place.first), "MPI_Comm_rank");
  check(MPI_Comm_size(MPI_COMM_WORLD, &place.second), "MPI_Comm_size");
  return place;
}

int world_handle() { return MPI_Comm_c2f(MPI_COMM_WORLD); }
int self_handle() { return MPI_Comm_c2f(MPI_COMM_SELF); }

void abort_job(int status) {
  if (running()) MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

std::string library_name() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  check(MPI_Get_library_version(text.data(), &length), "MPI_Get_library_version");
  const std::string_view version = text.data();
  return joined(words_of(version.substr(0, version.find_first_of(",\n"))), " ");
}

Comm::Comm(std::shared_ptr<const Handle> handle) : handle_(std::move(handle)) {
  check(MPI_Comm_rank(handle_->comm, &rank_), "MPI_Comm_rank");
  check(MPI_Comm_size(handle_->comm, &size_), "MPI_Comm_size");
}

std::uint64_t Comm::instance() const { return handle_->instance; }

int Comm::fortran_handle() const { return MPI_Comm_c2f(handle_->comm); }

std::vector<std::int32_t> Comm::ranks_in(const Comm& job) const {
  return mpi::ranks_in(job.handle_->comm, handle_->comm);
}

Comm Comm::duplicate_world() {
  return Comm(make_handle("MPI_Comm_dup", 0, [](MPI_Comm* comm) { return MPI_Comm_dup(MPI_COMM_WORLD, comm); }));
}

Comm Comm::duplicate() const {
  return make_child("MPI_Comm_dup", *this, [&](MPI_Comm* comm) { return MPI_Comm_dup(handle_->comm, comm); });
}

Comm Comm::split_shared() const {
  return make_child("MPI_Comm_split_type", *this, [&](MPI_Comm* comm) {
    return MPI_Comm_split_type(handle_->comm, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, comm);
  });
}

Comm Comm::split(int colour) const {
  return make_child("MPI_Comm_split", *this,
                    [&](MPI_Comm* comm) { return MPI_Comm_split(handle_->comm, colour, rank_, comm); });
}

void Comm::barrier() const {
  const CollectiveScope traced("MPI_Barrier", *this, Pattern::barrier);
  check(MPI_Barrier(handle_->comm), "MPI_Barrier");
}

void Comm::sleeping_barrier() const {
  const CollectiveScope traced("MPI_Ibarrier", *this, Pattern::barrier);
  MPI_Request request = MPI_REQUEST_NULL;
  check(MPI_Ibarrier(handle_->comm, &request), "MPI_Ibarrier");
  for (int done = 0; done == 0; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    check(MPI_Test(&request, &done, MPI_STATUS_IGNORE), "MPI_Test");
  }
}

void Comm::broadcast(Bytes data, int root) const {
  const CollectiveScope traced("MPI_Bcast", *this, Pattern::broadcast, data.size(), root);
  broadcast_pieces(*this, data, root);
}

void Comm::gather(ConstBytes mine, Bytes all, int root) const {
  const CollectiveScope traced("MPI_Gather", *this, Pattern::gather, mine.size(), root);
  if (mine.size() > max_piece_bytes) throw Error(fmt::format("cannot gather {} bytes from a rank", mine.size()));
  const auto bytes = static_cast<int>(mine.size());
  check(MPI_Gather(mine.data(), bytes, MPI_BYTE, all.data(), bytes, MPI_BYTE, root, handle_->comm), "MPI_Gather");
}

std::vector<std::string> Comm::all_gather(const std::string& mine) const {
  const CollectiveScope traced("MPI_Allgatherv", *this, Pattern::all_gather, mine.size());
  const std::uint64_t length = mine.size();
  std::vector<std::uint64_t> lengths(size_);
  check(MPI_Allgather(&length, 1, MPI_UINT64_T, lengths.data(), 1, MPI_UINT64_T, handle_->comm), "MPI_Allgather");
  std::vector<std::string> parts(size_);
  if (std::reduce(lengths.begin(), lengths.end()) > max_piece_bytes) {  // past MPI's offsets, or nearly
    parts[rank_] = mine;
    for (int root = 0; root < size_; ++root) {
      parts[root].resize(lengths[root]);
      broadcast_pieces(*this, std::as_writable_bytes(std::span(parts[root])), root);
    }
    return parts;
  }
  const std::vector<int> counts(lengths.begin(), lengths.end());
  std::vector<int> offsets(size_ + 1);
  std::partial_sum(counts.begin(), counts.end(), offsets.begin() + 1);
  std::string all(offsets.back(), '\0');
  check(MPI_Allgatherv(mine.data(), counts[rank_], MPI_CHAR, all.data(), counts.data(), offsets.data(), MPI_CHAR,
                       handle_->comm),
        "MPI_Allgatherv");
  for (int rank = 0; rank < size_; ++rank) parts[rank] = all.substr(offsets[rank], counts[rank]);
  return parts;
}

void Comm::all_reduce(std::span<double> values, Reduction reduction) const {
  reduce_in_place(*this, values, MPI_DOUBLE, reduction);
}

void Comm::all_reduce(std::span<std::int64_t> values, Reduction reduction) const {
  reduce_in_place(*this, values, MPI_INT64_T, reduction);
}

void Comm::all_reduce(std::span<std::uint64_t> values, Reduction reduction) const {
  if (reduction == Reduction::sum) return reduce_in_place(*this, values, MPI_UINT64_T, reduction);
  // MPICH 4.0 compares unsigned integers as if they were signed, so they travel as signed ones of the same order.
  const auto flip = [&] {
    for (std::uint64_t& value : values) value ^= std::uint64_t{1} << 63;
  };
  flip();
  reduce_in_place(*this, values, MPI_INT64_T, reduction);
  flip();
}

int Comm::least(int value, void (*meanwhile)()) const {
  const CollectiveScope traced("MPI_Iallreduce", *this, Pattern::all_reduce, sizeof value);
  int result = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  check(MPI_Iallreduce(&value, &result, 1, MPI_INT, MPI_MIN, handle_->comm, &request), "MPI_Iallreduce");
  for (int done = 0; meanwhile != nullptr && done == 0;) {
    meanwhile();
    check(MPI_Test(&request, &done, MPI_STATUS_IGNORE), "MPI_Test");
  }
  check(MPI_Wait(&request, MPI_STATUS_IGNORE), "MPI_Wait");
  return result;
}

void Comm::sum(std::span<const float> mine, std::span<float> total) const {
  const CollectiveScope traced("MPI_Allreduce", *this, Pattern::all_reduce, mine.size_bytes());
  check(MPI_Allreduce(mine.data(), total.data(), static_cast<int>(mine.size()), MPI_FLOAT, MPI_SUM, handle_->comm),
        "MPI_Allreduce");
}

void Comm::all_gather(ConstBytes mine, Bytes all) const {
  const CollectiveScope traced("MPI_Allgather", *this, Pattern::all_gather, mine.size());
  const auto bytes = static_cast<int>(mine.size());
  check(MPI_Allgather(mine.data(), bytes, MPI_BYTE, all.data(), bytes, MPI_BYTE, handle_->comm), "MPI_Allgather");
}

void Comm::all_to_all(ConstBytes for_each, Bytes from_each) const {
  const auto bytes = static_cast<int>(for_each.size() / size_);
  const CollectiveScope traced("MPI_Alltoall", *this, Pattern::all_to_all, bytes);
  check(MPI_Alltoall(for_each.data(), bytes, MPI_BYTE, from_each.data(), bytes, MPI_BYTE, handle_->comm),
        "MPI_Alltoall");
}

void Comm::all_to_all(std::span<std::uint64_t> values) const {
  const std::vector<std::uint64_t> ours(values.begin(), values.end());  // in place, it takes a round for each rank
  all_to_all(std::as_bytes(std::span(ours)), std::as_writable_bytes(values));
}

void Comm::send(ConstBytes data, int peer) const {
  const tracing::Scope traced(Activity::send, "MPI_Send");
  traced.add(*this, {.kind = Kind::send, .peer = peer, .tag = blocking_tag, .bytes = std::ssize(data)});
  in_pieces(data, [&](const std::byte* piece, int bytes) {
    check(MPI_Send(piece, bytes, MPI_BYTE, peer, blocking_tag, handle_->comm), "MPI_Send");
  });
}

void Comm::receive(Bytes data, int peer) const {
  const tracing::Scope traced(Activity::receive, "MPI_Recv");
  traced.add(*this, {.kind = Kind::receive, .peer = peer, .tag = blocking_tag});
  in_pieces(data, [&](std::byte* piece, int bytes) {
    check(MPI_Recv(piece, bytes, MPI_BYTE, peer, blocking_tag, handle_->comm, MPI_STATUS_IGNORE), "MPI_Recv");
  });
}

std::optional<Envelope> Comm::probe(int tag) const {
  int found = 0;
  MPI_Status status;
  check(MPI_Iprobe(MPI_ANY_SOURCE, tag, handle_->comm, &found, &status), "MPI_Iprobe");
  if (found == 0) return std::nullopt;
  const tracing::Scope traced(Activity::receive, "MPI_Iprobe");
  traced.add(*this, {.kind = Kind::probe, .peer = status.MPI_SOURCE, .tag = tag});
  int bytes = 0;
  check(MPI_Get_count(&status, MPI_BYTE, &bytes), "MPI_Get_count");
  return Envelope{status.MPI_SOURCE, static_cast<std::size_t>(bytes)};
}

std::optional<int> Comm::try_receive(Bytes data, int tag) const {
  const std::optional<Envelope> found = probe(tag);
  if (!found) return std::nullopt;
  const tracing::Scope traced(Activity::receive, "MPI_Recv");
  traced.add(*this, {.kind = Kind::receive, .peer = found->sender, .tag = tag});
  check(MPI_Recv(data.data(), static_cast<int>(data.size()), MPI_BYTE, found->sender, tag, handle_->comm,
                 MPI_STATUS_IGNORE),
        "MPI_Recv");
  return found->sender;
}

}  // namespace halocline::detail::mpi
