#include <fmt/format.h>

#include <halocline/comm/master_worker.hpp>

#include "runtime/detail/courier.hpp"

namespace halocline {

namespace {

enum TransferTag : int { broadcast_tag, scatter_tag, gather_tag };

}  // namespace

class MasterWorker::Engine : public detail::Courier {
 public:
  using Courier::Courier;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() { withdraw(); }

  /// Calls trade(bytes, peer) for each worker's share on the master, and for its own on a worker.
  template <class Trade>
  void for_each_share(const Shares& shares, std::span<std::byte> data, const Trade& trade) {
    const int ranks = communicator().size();
    if (shares.ranks != ranks) throw Error(fmt::format("{} shares cannot go to {} ranks", shares.ranks, ranks));
    const Index expected = rank() == 0 ? shares.items * shares.item_bytes : shares.bytes(rank());
    if (std::ssize(data) != expected)
      throw Error(fmt::format("rank {} has {} bytes for shares that take {}", rank(), data.size(), expected));
    if (rank() != 0) return trade(data, 0);
    for (int worker = 1; worker < ranks; ++worker)
      trade(data.subspan(shares.first(worker) * shares.item_bytes, shares.bytes(worker)), worker);
  }

  void transfer(bool sends, std::span<std::byte> data, int peer, TransferTag tag) {
    sends ? send(data, peer, tag) : receive(data, peer, tag);
  }
};

MasterWorker::MasterWorker(const Communicator& communicator) : engine_(std::make_unique<Engine>(communicator)) {}
MasterWorker::MasterWorker(MasterWorker&&) noexcept = default;
MasterWorker& MasterWorker::operator=(MasterWorker&&) noexcept = default;
MasterWorker::~MasterWorker() = default;

void MasterWorker::start_broadcast(std::span<std::byte> data) {
  if (engine_->rank() != 0) return engine_->receive(data, 0, broadcast_tag);
  for (int worker = 1; worker < engine_->communicator().size(); ++worker) engine_->send(data, worker, broadcast_tag);
}

void MasterWorker::start_scatter(const Shares& shares, std::span<std::byte> data) {
  engine_->for_each_share(shares, data,
                          [&](auto bytes, int peer) { engine_->transfer(peer != 0, bytes, peer, scatter_tag); });
}

void MasterWorker::start_gather(const Shares& shares, std::span<std::byte> data) {
  engine_->for_each_share(shares, data,
                          [&](auto bytes, int peer) { engine_->transfer(peer == 0, bytes, peer, gather_tag); });
}

bool MasterWorker::progress() { return engine_->test(); }
void MasterWorker::finish() { engine_->wait(); }
const Traffic& MasterWorker::traffic() const { return engine_->traffic(); }

}  // namespace halocline
