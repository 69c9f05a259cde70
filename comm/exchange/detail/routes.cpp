#include "routes.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include <halocline/base/quantities.hpp>
#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/transport_choice.hpp>

#include "runtime/detail/failure.hpp"

namespace halocline::detail {
namespace {

constexpr std::uint64_t no_room = std::numeric_limits<std::uint64_t>::max();

using Greeting = std::array<std::uint64_t, 2>;

/// In place of the sizes, from a rank that has failed.
constexpr Greeting refusal{no_room, no_room};

std::set<const Routes*>& living_routes() {
  static auto* const routes = new std::set<const Routes*>;  // never deleted: a plan may be a static object too
  return *routes;
}

/// Sends each peer `greeting(peer)` and returns what each sent.
template <class Greet>
std::vector<Greeting> greet(const mpi::Comm& comm, const std::vector<Peer*>& peers, Greet greeting) {
  std::vector<Greeting> ours(peers.size());
  std::vector<Greeting> theirs(peers.size());
  mpi::Requests requests;
  for (std::size_t i = 0; i < peers.size(); ++i) {
    ours[i] = greeting(*peers[i]);
    requests.receive(comm, std::as_writable_bytes(std::span(theirs[i])), peers[i]->rank, set_up_tag);
    requests.send(comm, std::as_bytes(std::span(ours[i])), peers[i]->rank, set_up_tag);
  }
  requests.wait();
  return theirs;
}

std::string explain(const TransportChoice& choice) {
  if (!choice.window_seconds && !choice.message_seconds) return "the machine file has no link inside a node";
  if (!choice.window_seconds) return "the machine file has no cost for the window";
  if (!choice.message_seconds) return "the machine file has no cost for messages inside a node";
  return fmt::format("predicted {} through the window and {} by message", format_seconds(*choice.window_seconds),
                     format_seconds(*choice.message_seconds));
}

}  // namespace

Routes::Routes(const Communicator& communicator, std::vector<Channel> channels, ExchangeOptions options)
    : communicator_(communicator), comm_(communicator.state().all.duplicate()), options_(std::move(options)) {
  answer_waiting_peers = turn_away_waiting_peers;
  if (!options_.first_touch)
    options_.first_touch = [](std::span<std::byte> bytes) { std::ranges::fill(bytes, std::byte{}); };
  Peers wanted;
  communicator.agree([&] { wanted = group(std::move(channels)); });
  check_pairing(wanted);

  std::size_t bytes = 0;
  if (options_.spare_bytes > 0)
    bytes = options_.spare_bytes + 2 * Mailbox::alignment * communicator.state().node.size();
  for (const auto& [rank, peer] : wanted) bytes += wish_for(peer).first ? Mailbox::slot_bytes(peer.capacity()) : 0;
  heap_ = std::make_unique<WindowHeap>(communicator.state(), bytes, options_.transport != Transport::message);
  if (options_.spare_bytes > 0)
    options_.first_touch(heap_->own_segment());  // or the next window would count on its room
  communicator.agree([&] { connect(std::move(wanted)); });
  living_routes().insert(this);
  // A garbage collector may have destroyed a plan on some ranks only, and those wait for the others' farewells.
  mpi::before_finish([] {
    for (const Routes* routes : living_routes()) routes->say_farewell();
    mpi_has_ended = true;
  });
}

Routes::~Routes() {
  living_routes().erase(this);
  if (mpi::running()) say_farewell();
}

void Routes::say_farewell() const {
  // Every farewell is received, even if late: MPI would otherwise complain at its end.
  const auto counts = std::make_shared<std::vector<std::uint64_t>>(2 * peers_.size());
  mpi::Requests requests;
  std::span<std::uint64_t> room = *counts;
  for (const auto& [rank, peer] : peers_) {
    if (rank == comm_.rank()) continue;
    room[0] = peer.route.exchanges;
    requests.send(comm_, std::as_bytes(room.first(1)), rank, farewell_tag);
    if (!peer.route.peers_exchanges)
      requests.receive(comm_, std::as_writable_bytes(room.subspan(1, 1)), rank, farewell_tag);
    room = room.subspan(2);
  }
  requests.detach(counts);
}

void Routes::turn_away_waiting_peers() {
  for (const Routes* routes : living_routes()) {
    Greeting theirs{};
    while (const auto rank = routes->comm_.try_receive(std::as_writable_bytes(std::span(theirs)), set_up_tag)) {
      mpi::Requests requests;
      requests.send(routes->comm_, std::as_bytes(std::span(refusal)), *rank, set_up_tag);
      requests.wait();
    }
  }
}

void Routes::check_peers() {
  std::uint64_t count = 0;
  while (const auto rank = comm_.try_receive(std::as_writable_bytes(std::span(&count, 1)), farewell_tag)) {
    if (peers_.contains(*rank)) peers_.at(*rank).route.peers_exchanges = count;
  }
  for (const auto& [rank, peer] : peers_) {
    const Route& route = peer.route;
    if (route.peers_exchanges.value_or(route.exchanges) >= route.exchanges) continue;
    const std::string cause =
        fmt::format("rank {} has left: it destroyed its plan after {} exchange(s), and rank {} is in number {}", rank,
                    *route.peers_exchanges, comm_.rank(), route.exchanges);
    mark_job_broken(cause);
    throw Error(cause);
  }
}

std::pair<bool, std::string> Routes::wish_for(const Peer& peer) const {
  const Seat& own = communicator_.topology().placement[comm_.rank()];
  const Seat& other = communicator_.topology().placement[peer.rank];
  if (own.node != other.node) return {false, "it is on another node"};
  if (!can_share_with(peer.rank)) return {false, "MPI says that the two cannot share memory"};
  if (options_.transport != Transport::automatic) return {options_.transport == Transport::window, "as asked"};
  if (!options_.machine) return {true, "it is on this node, and there is no machine file"};
  const TransportChoice choice = choose_transport(*options_.machine, own, other, static_cast<Index>(peer.capacity()));
  return {choice.transport == Transport::window, explain(choice)};
}

bool Routes::can_share_with(int rank) const {
  return rank != comm_.rank() && node_rank(rank) != CommunicatorState::elsewhere;
}

Peers Routes::group(std::vector<Channel> channels) const {
  Peers peers;
  for (std::size_t position = 0; position < channels.size(); ++position) {
    Channel& channel = channels[position];
    if (channel.peer < 0 || channel.peer >= comm_.size())
      reject("rank {} has a channel to rank {}, in a job of {}", comm_.rank(), channel.peer, comm_.size());
    if ((channel.send_bytes > 0 && !channel.pack) || (channel.receive_bytes > 0 && !channel.unpack)) {
      reject("rank {}'s channel to rank {} has bytes but no function to pack or unpack them", comm_.rank(),
             channel.peer);
    }
    Peer& peer = peers.try_emplace(channel.peer, Peer{.rank = channel.peer, .position = position}).first->second;
    peer.add(std::move(channel));
  }
  std::erase_if(peers, [](const auto& entry) { return entry.second.silent(); });
  return peers;
}

/// A rank that names a peer which does not name it would wait for ever. Each pair that is named from both ends adds
/// and subtracts the same number, so one sum finds out.
void Routes::check_pairing(const Peers& peers) const {
  const auto rank = static_cast<std::uint64_t>(comm_.rank());
  std::uint64_t balance = 0;
  for (const auto& entry : peers) {
    const auto other = static_cast<std::uint64_t>(entry.first);
    const std::uint64_t pair =
        std::hash<std::string>{}(fmt::format("{} {}", std::min(rank, other), std::max(rank, other)));
    if (other != rank) balance += rank < other ? pair : -pair;
  }
  if (communicator_.all_reduce(balance, Reduction::sum) != 0) {
    throw InputError(
        "the channels do not pair up: some rank has bytes for, or expects bytes from, a peer that lists none");
  }
}

void Routes::connect(Peers wanted) {
  std::vector<Peer*> changed;
  for (const auto& entry : peers_) wanted.try_emplace(entry.first, Peer{.rank = entry.first});
  for (auto& [rank, peer] : wanted) {
    const auto old = peers_.find(rank);
    if (old == peers_.end() || old->second.send_bytes != peer.send_bytes ||
        old->second.receive_bytes != peer.receive_bytes) {
      changed.push_back(&peer);
    }
  }

  // A peer that has answered has finished with the old mailbox.
  const std::string disagreement = compare_sizes(changed);
  for (auto& [rank, old] : peers_) {
    Peer& peer = wanted.at(rank);
    if (std::ranges::find(changed, &peer) == changed.end()) {
      peer.route = std::move(old.route);
    } else if (old.route.heap_offset) {
      heap_->release(*old.route.heap_offset);
    }
  }
  std::erase_if(changed, [](const Peer* peer) { return peer->silent(); });
  open_mailboxes(changed);
  for (Peer* peer : changed) {
    if (!peer->route.heap_offset) open_buffers(*peer);
  }
  std::erase_if(wanted, [](const auto& entry) { return entry.second.silent(); });
  peers_ = std::move(wanted);
  if (!disagreement.empty()) throw InputError(disagreement);  // only now, so that no other peer is left waiting
}

/// Silences the peers that disagree, as they do us, and describes the last disagreement. A peer that has failed keeps
/// its old channels, so we do too, and it is no longer among the `changed`.
std::string Routes::compare_sizes(std::vector<Peer*>& changed) const {
  std::string disagreement;
  const auto theirs =
      greet(comm_, changed, [](const Peer& peer) { return Greeting{peer.send_bytes, peer.receive_bytes}; });
  for (std::size_t i = 0; i < changed.size(); ++i) {
    Peer& peer = *changed[i];
    if (theirs[i] == Greeting{peer.receive_bytes, peer.send_bytes}) continue;
    if (theirs[i] == refusal) {
      disagreement =
          fmt::format("rank {} failed before it had changed its channels to rank {}", peer.rank, comm_.rank());
      const auto old = peers_.find(peer.rank);
      peer = Peer{.rank = peer.rank, .position = old == peers_.end() ? 0 : old->second.position};
      if (old != peers_.end()) std::ranges::for_each(old->second.channels, [&](const Channel& own) { peer.add(own); });
      changed[i] = nullptr;
      continue;
    }
    disagreement =
        fmt::format("rank {} sends {} bytes to rank {} and expects {}, but that rank expects {} and sends {}",
                    comm_.rank(), peer.send_bytes, peer.rank, peer.receive_bytes, theirs[i][1], theirs[i][0]);
    peer.send_bytes = peer.receive_bytes = 0;
    peer.load = {};
  }
  std::erase(changed, nullptr);
  return disagreement;
}

void Routes::open_mailboxes(const std::vector<Peer*>& changed) {
  std::vector<Peer*> near;
  for (Peer* peer : changed) {
    Route& route = peer->route;
    bool wanted = false;
    std::tie(wanted, route.reason) = wish_for(*peer);
    if (can_share_with(peer->rank)) near.push_back(peer);
    if (!wanted) continue;
    const std::size_t bytes = Mailbox::slot_bytes(peer->capacity());
    route.heap_offset = heap_->allocate(bytes);
    if (route.heap_offset) {
      options_.first_touch({heap_->address(node_rank(comm_.rank()), *route.heap_offset), bytes});
    } else {
      route.reason = heap_->trouble();
    }
  }
  std::atomic_thread_fence(std::memory_order_release);  // the zeroes, before the offsets
  const auto theirs =
      greet(comm_, near, [](const Peer& peer) { return Greeting{peer.route.heap_offset.value_or(no_room)}; });
  std::atomic_thread_fence(std::memory_order_acquire);

  for (std::size_t i = 0; i < near.size(); ++i) {
    Route& route = near[i]->route;
    if (!route.heap_offset) continue;
    if (theirs[i][0] == no_room) {
      heap_->release(*route.heap_offset);
      route = {.reason = "the peer has no room in the window, or did not choose it"};
    } else {
      route.mechanism = Mechanism::window;
      route.mailbox = Mailbox(heap_->address(node_rank(comm_.rank()), *route.heap_offset),
                              heap_->address(node_rank(near[i]->rank), theirs[i][0]), near[i]->capacity());
    }
  }
}

void Routes::open_buffers(Peer& peer) const {
  // Whether a message is in place can change with each exchange. Only a buffer that neither direction is expected to
  // use takes no pages.
  const auto allocate = [&](std::size_t bytes, const Peer::Address& in_place) {
    auto buffer = std::make_unique_for_overwrite<std::byte[]>(bytes);  // NOLINT(modernize-avoid-c-arrays)
    const bool unused = in_place && peer.in_place_in_reverse && peer.rank != comm_.rank();
    if (!unused) options_.first_touch({buffer.get(), bytes});
    return buffer;
  };
  const Placement& placement = communicator_.topology().placement;
  peer.route.mechanism = mechanism_between(placement[comm_.rank()], placement[peer.rank], Transport::message);
  peer.route.send_buffer = allocate(peer.send_bytes, peer.send_from);
  if (peer.rank != comm_.rank()) peer.route.receive_buffer = allocate(peer.receive_bytes, peer.receive_into);
}

}  // namespace halocline::detail
