#include "chunk_table.hpp"

#include <algorithm>
#include <cstring>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>

namespace halocline::detail {
namespace {

using balancing::Label;
using balancing::padded;

/// The inverse of even_cut.
int first_home(Index id, Index count, Index ranks) {
  const Index each = count / ranks;
  const Index in_longer_runs = count % ranks * (each + 1);
  return static_cast<int>(id < in_longer_runs ? id / (each + 1) : count % ranks + (id - in_longer_runs) / each);
}

std::uint64_t hash_of(Index from, Index to, std::size_t there, std::size_t back) {
  return std::hash<std::string>{}(fmt::format("{} {} {} {}", from, to, there, back));
}

}  // namespace

ChunkTable::ChunkTable(const Communicator& communicator, Chunks chunks)
    : user(std::move(chunks)), rank_(communicator.rank()) {
  const Index most = communicator.all_reduce(user.count, Reduction::max);
  std::uint64_t balance = 0;
  communicator.agree([&] {
    if (user.count < 0 || user.count != most)
      reject("rank {} counts {} chunks; all must give the same number, from 0 up", rank_, user.count);
    if (!user.bytes || !user.pack || !user.unpack) throw InputError("chunks need bytes, pack and unpack");
    if (user.links && !(user.pack_halo && user.unpack_halo)) throw InputError("links need pack_halo and unpack_halo");
    for (auto [id, end] = first_chunks(user.count, communicator); id < end; ++id) {
      Entry& entry = add(id);
      balance += check(id);
      for (const ChunkLink& link : entry.links)
        entry.homes.push_back(first_home(link.peer, user.count, communicator.size()));
    }
  });
  if (communicator.all_reduce(balance, Reduction::sum) != 0)
    throw InputError("the links do not pair up: some chunk's peer does not list it, or lists other bytes");
}

ChunkTable::Entry& ChunkTable::add(Index id) {
  return entries[id] = {.links = user.links ? user.links(id) : std::vector<ChunkLink>{}};
}

/// Returns a number that its peers' cancel, if they list the same links.
std::uint64_t ChunkTable::check(Index id) const {
  std::set<Index> peers{id};
  std::uint64_t balance = 0;
  for (const auto& [peer, out, in] : entries.at(id).links) {
    if (peer < 0 || peer >= user.count || !peers.insert(peer).second)
      reject("chunk {} has a link to {}; a peer is another of the {} chunks, and is listed once", id, peer, user.count);
    balance += hash_of(id, peer, out, in) - hash_of(peer, id, in, out);
  }
  return balance;
}

std::map<int, std::vector<ChunkTable::End>> ChunkTable::ends_by_rank() const {
  std::map<int, std::vector<End>> ends;
  for (const auto& [id, entry] : entries) {
    for (std::size_t link = 0; link < entry.links.size(); ++link) ends[entry.homes[link]].push_back({id, link});
  }
  for (auto& [rank, list] : ends) {
    std::ranges::sort(list, {}, [this](const End& end) {
      const Index peer = entries.at(end.id).links[end.link].peer;
      return std::tuple(std::min(end.id, peer), std::max(end.id, peer));
    });
  }
  return ends;
}

std::vector<Channel> ChunkTable::channels() const {
  std::vector<Channel> channels;
  for (const auto& [rank, ends] : ends_by_rank()) {
    if (rank == rank_ && user.copy_halo) continue;
    for (const End& end : ends) {
      const ChunkLink link = entries.at(end.id).links[end.link];
      // To the rank itself, a channel takes back what it gave, for the chunk at the other end.
      const bool local = rank == rank_;
      const Index taker = local ? link.peer : end.id;
      const Index giver = local ? end.id : link.peer;
      channels.push_back(
          {rank, link.send_bytes, local ? link.send_bytes : link.receive_bytes,
           [this, end, link](std::span<std::byte> to) { user.pack_halo(end.id, link.peer, to); },
           [this, taker, giver](std::span<const std::byte> from) { user.unpack_halo(taker, giver, from); }});
    }
  }
  return channels;
}

void ChunkTable::copy_halos() const {
  if (!user.copy_halo) return;
  for (const auto& [id, entry] : entries) {
    for (std::size_t link = 0; link < entry.links.size(); ++link) {
      if (entry.homes[link] == rank_ && entry.links[link].send_bytes > 0) user.copy_halo(id, entry.links[link].peer);
    }
  }
}

std::vector<std::byte> ChunkTable::take_out(std::span<const Index> ids) {
  std::size_t total = 0;
  for (const Index id : ids) total += balancing::travelling_bytes(entries.at(id).links.size(), user.bytes(id));
  std::vector<std::byte> packed(total);
  std::span<std::byte> rest = packed;
  const auto next = [&](std::size_t bytes) { return std::exchange(rest, rest.subspan(padded(bytes))).first(bytes); };
  for (const Index id : ids) {
    const Label label{id, user.bytes(id)};
    const auto homes = std::as_bytes(std::span(entries.at(id).homes));
    std::memcpy(next(sizeof(label)).data(), &label, sizeof(label));
    user.pack(id, next(label.bytes));
    std::ranges::copy(homes, next(homes.size()).begin());
    entries.erase(id);
  }
  return packed;
}

void ChunkTable::put_in(std::span<const std::byte> packed) {
  const auto next = [&](std::size_t bytes) {
    return std::exchange(packed, packed.subspan(padded(bytes))).first(bytes);
  };
  while (!packed.empty()) {
    Label label;
    std::memcpy(static_cast<void*>(&label), next(sizeof(label)).data(), sizeof(label));
    user.unpack(label.id, next(label.bytes));
    Entry& entry = add(label.id);
    entry.homes.resize(entry.links.size());
    const auto homes = std::as_writable_bytes(std::span(entry.homes));
    std::ranges::copy(next(homes.size()), homes.begin());
  }
}

}  // namespace halocline::detail
