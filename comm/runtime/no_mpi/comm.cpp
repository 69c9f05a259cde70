// A job of one rank, whose collectives have nothing to do and whose messages are all to itself.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>
#include <utility>

#include "runtime/detail/mpi.hpp"

namespace halocline::detail::mpi {
namespace {

constexpr int blocking_tag = 0;

}  // namespace

struct Comm::Handle {
  mutable std::map<int, std::deque<std::vector<std::byte>>> unread;  // by tag

  void post(ConstBytes data, int tag) const { unread[tag].emplace_back(data.begin(), data.end()); }

  bool take(Bytes data, int tag) const {
    auto& queue = unread[tag];
    if (queue.empty()) return false;
    if (queue.front().size() > data.size()) throw Error("a message is longer than its receive");
    std::ranges::copy(queue.front(), data.begin());
    queue.pop_front();
    return true;
  }

  void must_take(Bytes data, int tag) const {
    if (!take(data, tag)) throw Error("the only rank waits for a message that it has not sent");
  }
};

bool available() { return false; }

bool start(int& /*argc*/, char**& /*argv*/) { return true; }
ThreadSupport thread_support() { return {}; }
bool takes_memory_of(const std::string& /*space_name*/) { return false; }
bool running() { return true; }
void finish() {}
void before_finish(void (* /*action*/)()) {}
std::pair<int, int> place_in_world() { return {0, 1}; }
int world_handle() { return 0; }
int self_handle() { return world_handle(); }

void abort_job(int status) {
  std::fflush(nullptr);
  std::_Exit(status);
}

std::string library_name() { return "no MPI"; }

Comm::Comm(std::shared_ptr<const Handle> handle) : handle_(std::move(handle)), size_(1) {}
std::uint64_t Comm::instance() const { return 0; }
int Comm::fortran_handle() const { return world_handle(); }
std::vector<std::int32_t> Comm::ranks_in(const Comm& /*job*/) const { return {0}; }
Comm Comm::duplicate_world() { return Comm(std::make_shared<const Handle>()); }
Comm Comm::duplicate() const { return duplicate_world(); }
Comm Comm::split_shared() const { return duplicate(); }
Comm Comm::split(int /*colour*/) const { return duplicate(); }

void Comm::barrier() const {}
void Comm::sleeping_barrier() const {}
void Comm::broadcast(Bytes /*data*/, int /*root*/) const {}
void Comm::gather(ConstBytes mine, Bytes all, int /*root*/) const { std::ranges::copy(mine, all.begin()); }
std::vector<std::string> Comm::all_gather(const std::string& mine) const { return {mine}; }
void Comm::all_reduce(std::span<double> /*values*/, Reduction /*reduction*/) const {}
void Comm::all_reduce(std::span<std::int64_t> /*values*/, Reduction /*reduction*/) const {}
void Comm::all_reduce(std::span<std::uint64_t> /*values*/, Reduction /*reduction*/) const {}
void Comm::sum(std::span<const float> mine, std::span<float> total) const { std::ranges::copy(mine, total.begin()); }
void Comm::all_gather(ConstBytes mine, Bytes all) const { gather(mine, all, 0); }
void Comm::all_to_all(ConstBytes for_each, Bytes from_each) const { gather(for_each, from_each, 0); }
int Comm::least(int value, void (* /*meanwhile*/)()) const { return value; }
void Comm::all_to_all(std::span<std::uint64_t> /*values*/) const {}

void Comm::send(ConstBytes data, int /*peer*/) const { handle_->post(data, blocking_tag); }
void Comm::receive(Bytes data, int /*peer*/) const { handle_->must_take(data, blocking_tag); }

std::optional<Envelope> Comm::probe(int tag) const {
  const auto& queue = handle_->unread[tag];
  return queue.empty() ? std::nullopt : std::optional(Envelope{0, queue.front().size()});
}

std::optional<int> Comm::try_receive(Bytes data, int tag) const {
  return handle_->take(data, tag) ? std::optional(0) : std::nullopt;
}

struct Requests::Handle {
  struct Receive {
    Comm comm;
    Bytes data;
    int tag;
  };
  std::deque<Receive> receives;
};

Requests::Requests() : handle_(std::make_unique<Handle>()) {}
Requests::~Requests() = default;
void Requests::reserve(std::size_t /*messages*/, std::size_t /*total_bytes*/) {}
void Requests::send(const Comm& comm, ConstBytes data, int /*peer*/, int tag) { comm.handle().post(data, tag); }
void Requests::receive(const Comm& comm, Bytes data, int /*peer*/, int tag) {
  handle_->receives.push_back({comm, data, tag});
}

bool Requests::test() {
  for (auto& receives = handle_->receives; !receives.empty(); receives.pop_front()) {
    if (!receives.front().comm.handle().take(receives.front().data, receives.front().tag)) return false;
  }
  return true;
}

void Requests::wait() {
  for (const auto& [comm, data, tag] : std::exchange(handle_->receives, {})) comm.handle().must_take(data, tag);
}

void Requests::cancel() { handle_->receives.clear(); }
void Requests::detach(std::shared_ptr<void> /*buffers*/) { cancel(); }

struct Window::Handle {};

Window::Window(const Comm& /*node*/, std::size_t /*bytes*/) { throw Error("a build without MPI has no shared window"); }
Window::~Window() = default;
std::byte* Window::segment(int /*node_rank*/) const { return nullptr; }

}  // namespace halocline::detail::mpi
