#include "routes.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include <fmt/format.h>

namespace halocline::detail {
namespace {

constexpr int set_up_tag = 1;
constexpr std::uint64_t no_room = std::numeric_limits<std::uint64_t>::max();

using Greeting = std::array<std::uint64_t, 2>;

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

}  // namespace

Routes::Routes(const Communicator& communicator, std::vector<Channel> channels, ExchangeOptions options)
    : communicator_(communicator), comm_(communicator.state().all.duplicate()), options_(std::move(options)) {
  if (!options_.first_touch)
    options_.first_touch = [](std::span<std::byte> bytes) { std::ranges::fill(bytes, std::byte{}); };
  Peers wanted;
  communicator.agree([&] { wanted = group(std::move(channels)); });
  check_pairing(wanted);

  std::size_t bytes = 0;
  if (options_.spare_bytes > 0) {
    bytes = options_.spare_bytes + 2 * Mailbox::alignment * communicator.state().node.size();
  }
  for (const auto& [rank, peer] : wanted) bytes += can_share_with(rank) ? Mailbox::slot_bytes(peer.capacity()) : 0;
  heap_ = std::make_unique<WindowHeap>(communicator.state(), bytes, options_.transport == Transport::window);
  if (options_.spare_bytes > 0)
    options_.first_touch(heap_->own_segment());  // or the next window would count on its room
  communicator.agree([&] { connect(std::move(wanted)); });
}

bool Routes::can_share_with(int rank) const {
  return rank != comm_.rank() && node_rank(rank) != CommunicatorState::elsewhere;
}

Peers Routes::group(std::vector<Channel> channels) const {
  Peers peers;
  for (Channel& channel : channels) {
    if (channel.peer < 0 || channel.peer >= comm_.size()) {
      throw InputError(
          fmt::format("rank {} has a channel to rank {}, in a job of {}", comm_.rank(), channel.peer, comm_.size()));
    }
    if ((channel.send_bytes > 0 && !channel.pack) || (channel.receive_bytes > 0 && !channel.unpack)) {
      throw InputError(fmt::format("rank {}'s channel to rank {} has bytes but no function to pack or unpack them",
                                   comm_.rank(), channel.peer));
    }
    Peer& peer = peers[channel.peer];
    peer.rank = channel.peer;
    peer.send_bytes += channel.send_bytes;
    peer.receive_bytes += channel.receive_bytes;
    peer.channels.push_back(std::move(channel));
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

/// Silences the peers that disagree, as they do us, and describes the last disagreement.
std::string Routes::compare_sizes(const std::vector<Peer*>& changed) const {
  std::string disagreement;
  const auto theirs =
      greet(comm_, changed, [](const Peer& peer) { return Greeting{peer.send_bytes, peer.receive_bytes}; });
  for (std::size_t i = 0; i < changed.size(); ++i) {
    Peer& peer = *changed[i];
    if (theirs[i] == Greeting{peer.receive_bytes, peer.send_bytes}) continue;
    disagreement =
        fmt::format("rank {} sends {} bytes to rank {} and expects {}, but that rank expects {} and sends {}",
                    comm_.rank(), peer.send_bytes, peer.rank, peer.receive_bytes, theirs[i][1], theirs[i][0]);
    peer.send_bytes = peer.receive_bytes = 0;
  }
  return disagreement;
}

void Routes::open_mailboxes(const std::vector<Peer*>& changed) {
  std::vector<Peer*> near;
  std::ranges::copy_if(changed, std::back_inserter(near), [&](const Peer* peer) { return can_share_with(peer->rank); });
  const auto theirs = greet(comm_, near, [&](Peer& peer) {
    const std::size_t bytes = Mailbox::slot_bytes(peer.capacity());
    const auto offset = peer.route.heap_offset = heap_->allocate(bytes);
    if (offset) options_.first_touch({heap_->address(node_rank(comm_.rank()), *offset), bytes});
    std::atomic_thread_fence(std::memory_order_release);  // the zeroes, before the offset
    return Greeting{offset.value_or(no_room)};
  });
  std::atomic_thread_fence(std::memory_order_acquire);

  for (std::size_t i = 0; i < near.size(); ++i) {
    Route& route = near[i]->route;
    if (!route.heap_offset) continue;
    if (theirs[i][0] == no_room) {
      heap_->release(*route.heap_offset);
      route = {};
    } else {
      route.mechanism = Mechanism::window;
      route.mailbox = Mailbox(heap_->address(node_rank(comm_.rank()), *route.heap_offset),
                              heap_->address(node_rank(near[i]->rank), theirs[i][0]), near[i]->capacity());
    }
  }
}

void Routes::open_buffers(Peer& peer) const {
  const auto allocate = [&](std::size_t bytes) {
    auto buffer = std::make_unique_for_overwrite<std::byte[]>(bytes);  // NOLINT(modernize-avoid-c-arrays)
    options_.first_touch({buffer.get(), bytes});
    return buffer;
  };
  const Placement& placement = communicator_.topology().placement;
  peer.route.mechanism = mechanism_between(placement[comm_.rank()], placement[peer.rank], Transport::message);
  peer.route.send_buffer = allocate(peer.send_bytes);
  if (peer.rank != comm_.rank()) peer.route.receive_buffer = allocate(peer.receive_bytes);
}

}  // namespace halocline::detail
