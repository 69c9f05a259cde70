#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include <halocline/base/quantities.hpp>
#include <halocline/base/statistics.hpp>
#include <halocline/comm/exchange.hpp>

#include "detail/first_look.hpp"
#include "detail/routes.hpp"
#include "runtime/detail/backoff.hpp"
#include "runtime/detail/tracing.hpp"

namespace halocline {
namespace {

using detail::Direction;
using detail::Peer;
namespace tracing = detail::tracing;

bool can_reverse(const Channel& channel) {
  return (channel.receive_bytes == 0 || channel.pack) && (channel.send_bytes == 0 || channel.unpack);
}

}  // namespace

class Exchange::Engine {
 public:
  Engine(const Communicator& communicator, std::vector<Channel> channels, ExchangeOptions options)
      : routes_(communicator, std::move(channels), std::move(options)), crowded_(detail::is_crowded(communicator)) {
    sort_peers();
  }

  ~Engine() {
    if (in_flight_ && detail::mpi::running()) abandon();
  }

  void set_channels(std::vector<Channel> channels) {
    if (in_flight_) throw Error("channels cannot change between an exchange's start and its finish");
    try {
      routes_.update(std::move(channels));
    } catch (const InputError&) {
      sort_peers();  // the other peers' channels still run
      throw;
    } catch (...) {
      abandoned_ = true;  // the routes are half made
      throw;
    }
    sort_peers();
  }

  void shorten(int rank, detail::Load load) {
    if (in_flight_) throw Error("a transfer cannot be shortened between an exchange's start and its finish");
    const auto found = routes_.peers().find(rank);
    Peer nobody;
    Peer& peer = found == routes_.peers().end() ? nobody : found->second;
    if (load.send_bytes > peer.send_bytes || load.receive_bytes > peer.receive_bytes) {
      throw Error(
          fmt::format("the channels to rank {} send {} bytes and receive {}, so cannot be shortened to {} and {}", rank,
                      peer.send_bytes, peer.receive_bytes, load.send_bytes, load.receive_bytes));
    }
    peer.load = load;
  }

  void start(Direction direction) {
    if (detail::Routes::mpi_has_ended) throw Error("an exchange cannot start after MPI_Finalize");
    if (abandoned_) throw Error("an exchange was abandoned, so its plan cannot start again");
    if (in_flight_) throw Error("an exchange was started twice without a finish");
    if (direction == Direction::reverse && !reversible_)
      throw Error("a reverse exchange needs both pack and unpack on every channel");
    const tracing::Scope traced(tracing::Activity::send, "Exchange::start");
    in_flight_ = true;
    direction_ = direction;
    // The slowest paths go first. Sends go before receives: if a peer learnt that it may stream a large message before
    // it learnt of ours, its permission for ours would queue behind its data, and the two would take turns on the wire.
    for (Peer* peer : by_message_) send(*peer);
    for (Peer* peer : by_message_) receive(*peer);
    for (Peer* peer : by_window_) {
      peer->pack(direction, peer->route.mailbox.payload());
      peer->route.mailbox.publish(outgoing_bytes(peer->load, direction));
      count(*peer);
      traced.add_window(routes_.comm(), tracing::Kind::send, peer->rank, outgoing_bytes(peer->load, direction));
    }
    if (self_ == nullptr) return;
    self_->pack(direction, self_->route.send_buffer.get());
    if (forward()) unpack(*self_);
  }

  bool progress() { return requests_.test(); }

  void finish() {
    if (!in_flight_ || abandoned_) throw Error("an exchange was finished without a start");
    const tracing::Scope traced(tracing::Activity::wait, "Exchange::finish");
    for (const Peer* peer : by_window_)
      traced.add_window(routes_.comm(), tracing::Kind::receive, peer->rank,
                        outgoing_bytes(peer->load, opposite(direction_)));
    try {
      await_windows();
      if (!by_message_.empty()) await_messages();
    } catch (...) {
      abandon();
      throw;
    }
    in_flight_ = false;
    for (const Peer* peer : forward() ? by_message_ : in_order_) unpack(*peer);
  }

  /// The peers are most likely in the same exchange, and need it to complete; but they may never come.
  bool abandon() {
    constexpr double patience_seconds = 2;
    abandoned_ = true;
    for (const Stopwatch watch; !requests_.test();) {
      if (watch.seconds() < patience_seconds) continue;
      requests_.cancel();
      for (Peer* peer : by_message_) {
        --peer->route.exchanges;  // so that our farewell stops it waiting
        std::ignore = (forward() ? peer->route.send_buffer : peer->route.receive_buffer).release();
      }
      bytes_in_use_ = true;
    }
    return !bytes_in_use_;
  }

  [[nodiscard]] std::vector<Connection> connections() const {
    std::vector<Connection> all;
    for (const auto& [rank, peer] : routes_.peers()) {
      if (&peer != self_)
        all.push_back({rank, peer.route.mechanism, peer.send_bytes, peer.receive_bytes, peer.route.reason});
    }
    return all;
  }

  [[nodiscard]] Mechanism mechanism_to(int peer) const {
    const auto found = routes_.peers().find(peer);
    if (found == routes_.peers().end() || &found->second == self_)
      throw Error(fmt::format("rank {} has no link to rank {}", routes_.comm().rank(), peer));
    return found->second.route.mechanism;
  }

  [[nodiscard]] const Traffic& traffic() const { return traffic_; }

 private:
  void sort_peers() {
    self_ = nullptr;
    by_window_.clear();
    by_message_.clear();
    in_order_.clear();
    reversible_ = true;
    long_windows_ = false;
    std::size_t message_bytes = 0;
    for (auto& [rank, peer] : routes_.peers()) {
      in_order_.push_back(&peer);
      reversible_ = reversible_ && std::ranges::all_of(peer.channels, can_reverse);
      if (rank == routes_.comm().rank()) {
        self_ = &peer;
      } else if (peer.route.mechanism == Mechanism::window) {
        by_window_.push_back(&peer);
        long_windows_ = long_windows_ || peer.capacity() > detail::Mailbox::one_line_bytes;
      } else {
        by_message_.push_back(&peer);
        message_bytes += peer.send_bytes + peer.receive_bytes;
      }
    }
    std::ranges::sort(in_order_, {}, &Peer::position);
    requests_.reserve(2 * by_message_.size(), message_bytes);
  }

  [[nodiscard]] bool forward() const { return direction_ == Direction::forward; }

  void count(Peer& peer) {
    ++peer.route.exchanges;
    const std::size_t bytes = outgoing_bytes(peer.load, direction_);
    if (bytes > 0) traffic_[peer.route.mechanism] += {.messages = 1, .bytes = bytes};
  }

  void send(Peer& peer) {
    count(peer);
    const std::size_t bytes = outgoing_bytes(peer.load, direction_);
    if (bytes == 0) return;
    std::byte* from = peer.in_place(direction_, direction_);
    if (from == nullptr) peer.pack(direction_, from = peer.buffer(direction_));
    requests_.send(routes_.comm(), {from, bytes}, peer.rank, detail::payload_tag);
  }

  void receive(Peer& peer) {
    const Direction way = opposite(direction_);
    const std::size_t bytes = outgoing_bytes(peer.load, way);
    if (bytes == 0) return;
    std::byte* const place = peer.in_place(way, direction_);
    peer.received_in_place = place != nullptr;
    requests_.receive(routes_.comm(), {place != nullptr ? place : peer.buffer(way), bytes}, peer.rank,
                      detail::payload_tag);
  }

  void unpack(const Peer& peer) const {
    if (&peer == self_) return peer.unpack(direction_, peer.route.send_buffer.get());
    if (peer.route.mechanism == Mechanism::window) return peer.unpack(direction_, peer.route.mailbox.payload());
    if (!peer.received_in_place) peer.unpack(direction_, peer.buffer(opposite(direction_)));
  }

  void check_length(const Peer& peer) const {
    const std::size_t expected = outgoing_bytes(peer.load, opposite(direction_));
    if (peer.route.mailbox.collected_bytes() == static_cast<std::uint32_t>(expected)) return;
    throw Error(fmt::format("rank {} sent {} bytes where rank {} expects {}: the two are not in the same exchange",
                            peer.rank, peer.route.mailbox.collected_bytes(), routes_.comm().rank(), expected));
  }

  /// Moves each peer to the front of the list as it arrives. Going forward, it is unpacked at once.
  void await_windows() {
    detail::Backoff backoff(crowded_);
    if (long_windows_) first_look_.hold_back();
    for (auto waiting = by_window_.begin(); waiting != by_window_.end();) {
      const auto arrived =
          std::find_if(waiting, by_window_.end(), [](Peer* peer) { return peer->route.mailbox.collect(); });
      if (arrived != by_window_.end()) {
        first_look_.note_arrival();
        check_length(**arrived);
        if (forward()) unpack(**arrived);
        std::iter_swap(arrived, waiting++);
        continue;
      }
      // The peer may be held up by a message of ours, from this exchange or from anywhere else in the program.
      requests_.test();
      if (!backoff.spinning()) routes_.check_peers();
      backoff.pause();
    }
  }

  /// Never sleeps, because MPI moves a message only while it is called.
  void await_messages() {
    constexpr unsigned polls_between_checks = 1024;
    for (unsigned polls = 1; !requests_.test(); ++polls) {
      if (polls % polls_between_checks == 0) routes_.check_peers();
    }
  }

  detail::Routes routes_;
  bool crowded_;
  bool reversible_ = true;
  bool long_windows_ = false;
  bool in_flight_ = false;
  bool abandoned_ = false;
  bool bytes_in_use_ = false;  // by sends that were given up
  Direction direction_ = Direction::forward;
  Peer* self_ = nullptr;
  std::vector<Peer*> by_window_;
  std::vector<Peer*> by_message_;
  std::vector<Peer*> in_order_;  // all, as their channels were listed
  detail::FirstLook first_look_;
  detail::mpi::Requests requests_;
  Traffic traffic_;
};

std::string describe(std::span<const Connection> connections) {
  std::string text;
  for (const Connection& connection : connections) {
    text += fmt::format("with rank {}: {} out, {} in, by {}: {}\n", connection.peer,
                        format_bytes(static_cast<double>(connection.send_bytes)),
                        format_bytes(static_cast<double>(connection.receive_bytes)), name_of(connection.mechanism),
                        connection.reason);
  }
  return text.empty() ? "no transfers with other ranks\n" : text;
}

Exchange::Exchange(const Communicator& communicator, std::vector<Channel> channels, ExchangeOptions options)
    : engine_(std::make_unique<Engine>(communicator, std::move(channels), std::move(options))) {}
Exchange::Exchange(Exchange&&) noexcept = default;
Exchange& Exchange::operator=(Exchange&&) noexcept = default;
Exchange::~Exchange() = default;

void Exchange::set_channels(std::vector<Channel> channels) { engine_->set_channels(std::move(channels)); }
void Exchange::shorten(int peer, std::size_t send_bytes, std::size_t receive_bytes) {
  engine_->shorten(peer, {send_bytes, receive_bytes});
}
void Exchange::start() { engine_->start(Direction::forward); }
void Exchange::start_reverse() { engine_->start(Direction::reverse); }
bool Exchange::progress() { return engine_->progress(); }
void Exchange::finish() { engine_->finish(); }
bool Exchange::abandon() { return engine_->abandon(); }
Mechanism Exchange::mechanism_to(int peer) const { return engine_->mechanism_to(peer); }
std::vector<Connection> Exchange::connections() const { return engine_->connections(); }
const Traffic& Exchange::traffic() const { return engine_->traffic(); }

}  // namespace halocline
