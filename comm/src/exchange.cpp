#include <algorithm>

#include <fmt/format.h>

#include <halocline/comm/exchange.hpp>

#include "detail/backoff.hpp"
#include "detail/routes.hpp"

namespace halocline {
namespace {

constexpr int payload_tag = 2;

bool is_crowded(const Communicator& communicator) {
  const Topology& topology = communicator.topology();
  const Node& own = topology.nodes[topology.placement[communicator.rank()].node];
  // Emulated nodes each believe that they have the host's cores to themselves.
  if (!topology.emulated.empty() && communicator.size() > own.cores) return true;
  return std::ranges::any_of(check_bindings({own}), &BindingWarning::oversubscribed);
}

}  // namespace

class Exchange::Engine {
 public:
  Engine(const Communicator& communicator, std::vector<Channel> channels, ExchangeOptions options)
      : routes_(communicator, std::move(channels), std::move(options)), crowded_(is_crowded(communicator)) {
    sort_peers();
  }

  void set_channels(std::vector<Channel> channels) {
    if (in_flight_) throw Error("channels cannot change between an exchange's start and its finish");
    try {
      routes_.update(std::move(channels));
    } catch (const InputError&) {
      sort_peers();  // the other peers' channels still run
      throw;
    }
    sort_peers();
  }

  void start() {
    if (in_flight_) throw Error("an exchange was started twice without a finish");
    in_flight_ = true;
    // The slowest paths go first. Sends go before receives: if a peer learnt that it may stream a large message before
    // it learnt of ours, its permission for ours would queue behind its data, and the two would take turns on the wire.
    for (const detail::Peer* peer : by_message_) {
      if (peer->send_bytes == 0) continue;
      peer->pack(peer->send_buffer());
      requests_.send(routes_.comm(), peer->send_buffer(), peer->rank, payload_tag);
      count(*peer);
    }
    for (const detail::Peer* peer : by_message_) {
      if (peer->receive_bytes > 0) requests_.receive(routes_.comm(), peer->receive_buffer(), peer->rank, payload_tag);
    }
    for (detail::Peer* peer : by_window_) {
      peer->pack(peer->route.mailbox.payload(peer->send_bytes));
      peer->route.mailbox.publish();
      if (peer->send_bytes > 0) count(*peer);
    }
    if (self_ != nullptr) {
      self_->pack(self_->send_buffer());
      self_->unpack(self_->send_buffer());
    }
  }

  bool progress() { return requests_.test(); }

  void finish() {
    if (!in_flight_) throw Error("an exchange was finished without a start");
    in_flight_ = false;
    drain_windows();
    if (by_message_.empty()) return;
    requests_.wait();
    for (const detail::Peer* peer : by_message_) peer->unpack(peer->receive_buffer());
  }

  [[nodiscard]] Mechanism mechanism_to(int peer) {
    const auto found = routes_.peers().find(peer);
    if (found == routes_.peers().end() || &found->second == self_) {
      throw Error(fmt::format("rank {} has no link to rank {}", routes_.comm().rank(), peer));
    }
    return found->second.route.mechanism;
  }

  [[nodiscard]] const Traffic& traffic() const { return traffic_; }

 private:
  void sort_peers() {
    self_ = nullptr;
    by_window_.clear();
    by_message_.clear();
    std::size_t message_bytes = 0;
    for (auto& [rank, peer] : routes_.peers()) {
      if (rank == routes_.comm().rank()) {
        self_ = &peer;
      } else if (peer.route.mechanism == Mechanism::window) {
        by_window_.push_back(&peer);
      } else {
        by_message_.push_back(&peer);
        message_bytes += peer.send_bytes + peer.receive_bytes;
      }
    }
    requests_.reserve(2 * by_message_.size(), message_bytes);
  }

  void count(const detail::Peer& peer) { traffic_[peer.route.mechanism] += {.messages = 1, .bytes = peer.send_bytes}; }

  /// Unpacks from each peer as it arrives, moving it to the front of the list.
  void drain_windows() {
    detail::Backoff backoff(crowded_);
    for (auto waiting = by_window_.begin(); waiting != by_window_.end();) {
      const auto arrived =
          std::find_if(waiting, by_window_.end(), [](detail::Peer* peer) { return peer->route.mailbox.collect(); });
      if (arrived != by_window_.end()) {
        const detail::Peer& peer = **arrived;
        peer.unpack(peer.route.mailbox.payload(peer.receive_bytes));
        std::iter_swap(arrived, waiting++);
        continue;
      }
      // The peer may be held up by a message of ours, from this exchange or from anywhere else in the program.
      if (requests_.test() && !backoff.spinning()) routes_.comm().progress();
      backoff.pause();
    }
  }

  detail::Routes routes_;
  bool crowded_;
  bool in_flight_ = false;
  detail::Peer* self_ = nullptr;
  std::vector<detail::Peer*> by_window_;
  std::vector<detail::Peer*> by_message_;
  detail::mpi::Requests requests_;
  Traffic traffic_;
};

Exchange::Exchange(const Communicator& communicator, std::vector<Channel> channels, ExchangeOptions options)
    : engine_(std::make_unique<Engine>(communicator, std::move(channels), std::move(options))) {}
Exchange::Exchange(Exchange&&) noexcept = default;
Exchange& Exchange::operator=(Exchange&&) noexcept = default;
Exchange::~Exchange() = default;

void Exchange::set_channels(std::vector<Channel> channels) { engine_->set_channels(std::move(channels)); }
void Exchange::start() { engine_->start(); }
bool Exchange::progress() { return engine_->progress(); }
void Exchange::finish() { engine_->finish(); }
Mechanism Exchange::mechanism_to(int peer) const { return engine_->mechanism_to(peer); }
const Traffic& Exchange::traffic() const { return engine_->traffic(); }

}  // namespace halocline
