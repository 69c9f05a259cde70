#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <halocline/base/refusal.hpp>
#include <halocline/comm/operation_probe.hpp>

#include "detail/probing.hpp"

namespace halocline {
namespace {

using enum MpiOperation;

constexpr int shift_tag = 5;
constexpr std::array probed_operations{sendrecv, bcast, allreduce, gather, allgather, alltoall};

/// How many ranks' parts each of the two buffers holds.
std::pair<std::int64_t, std::int64_t> parts_of(MpiOperation operation, int ranks) {
  return {operation == alltoall ? ranks : 1, operation >= gather ? ranks : 1};
}

std::byte byte_sent(std::int64_t by, std::int64_t at) { return static_cast<std::byte>((by * 31 + at) % 251); }
/// Small enough that the sum of any number of ranks is exact.
float summand(std::int64_t by, std::int64_t at) { return static_cast<float>((by + at) % 2); }

}  // namespace

struct OperationLoop::State {
  detail::mpi::Comm comm;
  MpiOperation operation;
  std::int64_t bytes;
  std::vector<float> from_storage, to_storage;
  std::span<std::byte> from{}, to{};
  detail::mpi::Requests requests{};
  int root = 0;

  [[nodiscard]] int before() const { return (comm.rank() + comm.size() - 1) % comm.size(); }
  [[nodiscard]] std::size_t floats() const { return bytes / sizeof(float); }

  [[nodiscard]] std::byte expected(std::int64_t at) const {
    if (operation == sendrecv) return byte_sent(before(), at);
    if (operation == bcast) return byte_sent(0, at);
    return byte_sent(at / bytes, at % bytes + (operation == alltoall ? comm.rank() * bytes : 0));
  }
};

OperationLoop::OperationLoop(const Communicator& communicator, MpiOperation operation, std::int64_t bytes) {
  refuse_if(bytes < 0 || bytes > max_bytes, "an operation takes 0 to {} bytes, not {}", max_bytes, bytes);
  const auto [sent, received] = parts_of(operation, communicator.size());
  const auto storage = [&](std::int64_t parts) { return std::vector<float>(parts * bytes / sizeof(float) + 1); };
  state_.reset(new State{communicator.state().all, operation, bytes, storage(sent), storage(received)});
  State& state = *state_;
  state.from = std::as_writable_bytes(std::span(state.from_storage)).first(sent * bytes);
  state.to = std::as_writable_bytes(std::span(state.to_storage)).first(received * bytes);
  for (std::int64_t at = 0; std::byte & byte : state.from) byte = byte_sent(communicator.rank(), at++);
  if (operation != allreduce) return;
  for (std::int64_t at = 0; float& value : state.from_storage) value = summand(communicator.rank(), at++);
}

OperationLoop::~OperationLoop() = default;

double OperationLoop::memory_bytes(MpiOperation operation, std::int64_t bytes, int ranks) {
  const auto [sent, received] = parts_of(operation, ranks);
  return static_cast<double>(sent + received) * static_cast<double>(bytes);
}

void OperationLoop::call() {
  State& state = *state_;
  const detail::mpi::Comm& comm = state.comm;
  const int root = std::exchange(state.root, (state.root + 1) % comm.size());
  switch (state.operation) {
    case sendrecv:
      state.requests.receive(comm, state.to, state.before(), shift_tag);
      state.requests.send(comm, state.from, (comm.rank() + 1) % comm.size(), shift_tag);
      return state.requests.wait();
    case barrier:
      return comm.barrier();
    case bcast:
      return comm.broadcast(comm.rank() == root ? state.from : state.to, root);
    case allreduce:
      return comm.sum(std::span(state.from_storage).first(state.floats()), state.to_storage);
    case gather:
      return comm.gather(state.from, state.to, root);
    case allgather:
      return comm.all_gather(state.from, state.to);
    case alltoall:
      return comm.all_to_all(state.from, state.to);
  }
}

bool OperationLoop::check() {
  State& state = *state_;
  const int rank = state.comm.rank();
  std::ranges::fill(state.to_storage, 0);
  state.root = 0;
  call();
  if (state.operation == bcast && rank == 0) std::ranges::copy(state.from, state.to.begin());
  if (state.operation == barrier || (state.operation == gather && rank != 0)) return true;
  bool right = true;
  if (state.operation == allreduce) {
    for (std::size_t at = 0; at < state.floats(); ++at)
      right = right && std::cmp_equal(std::lround(state.to_storage[at]), (state.comm.size() + at % 2) / 2);
  } else {
    for (std::int64_t at = 0; at < std::ssize(state.to); ++at) right = right && state.to[at] == state.expected(at);
  }
  return right;
}

std::span<const std::byte> OperationLoop::received() const { return state_->to; }

bool is_in_even_blocks(const Placement& placement) {
  const auto each = std::ssize(placement) / node_count(placement);
  int rank = 0;
  return std::ranges::all_of(placement, [&](const Seat& seat) { return seat.node == rank++ / each; });
}

std::vector<int> probed_node_counts(const Placement& placement) {
  const int all = node_count(placement);
  std::vector<int> counts;
  for (int nodes = 1; is_in_even_blocks(placement) && nodes < 2 * all; nodes *= 2) {
    if (std::min(nodes, all) * std::ssize(placement) / all > 2) counts.push_back(std::min(nodes, all));
  }
  return counts;
}

std::vector<OperationTimes> probe_operations(const Communicator& communicator, double seconds) {
  constexpr std::int64_t most_bytes = 1 << 20;
  constexpr double most_memory_bytes = 128 << 20;
  const Placement& placement = communicator.topology().placement;
  refuse_if(!is_in_even_blocks(placement), "the nodes do not hold equally many ranks, in blocks");
  const int ranks_per_node = communicator.size() / node_count(placement);
  const std::vector<int> counts = probed_node_counts(placement);
  const double each_seconds =
      seconds / static_cast<double>(std::max<std::size_t>(counts.size(), 1) * probed_operations.size());

  std::vector<OperationTimes> runs;
  for (const int nodes : counts) {
    detail::among(communicator, placement[communicator.rank()].node < nodes, [&](const Communicator& group) {
      for (const MpiOperation operation : probed_operations) {
        const double fitting = most_memory_bytes / OperationLoop::memory_bytes(operation, 1, group.size());
        std::optional<OperationLoop> loop;
        const auto prepare = [&](std::int64_t bytes) -> std::function<void()> {
          loop.emplace(group, operation, bytes);
          return [&] { loop->call(); };
        };
        const detail::SizeTrial trial{std::min(most_bytes, static_cast<std::int64_t>(fitting)), each_seconds / 4};
        const Curve medians = medians_by_size(detail::sample_sizes(group.state().all, each_seconds, trial, prepare));
        runs.push_back({std::string(name_of(operation)), nodes, ranks_per_node, medians.samples, medians.noise});
      }
    });
  }
  return runs;
}

}  // namespace halocline
