#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <halocline/comm/balancer.hpp>

#include "detail/chunk_table.hpp"
#include "event_log/detail/thread_clock.hpp"
#include "runtime/detail/courier.hpp"

namespace halocline {
namespace {

using balancing::Announcement;
using balancing::Home;
using balancing::Summary;
using detail::ChunkTable;

template <class T>
std::span<std::byte> bytes_of(T& value) {
  return std::as_writable_bytes(std::span(&value, 1));
}

/// Room in the window for the links that moves may cut: a few chunks' for ordered runs, and else several ranks' worth.
std::size_t spare_bytes(const ChunkTable& table, BalancePolicy policy) {
  constexpr std::size_t most = 256 << 20;
  std::size_t largest = 0;
  for (const auto& [id, entry] : table.entries) {
    std::size_t bytes = 0;
    for (const ChunkLink& link : entry.links) bytes += std::max(link.send_bytes, link.receive_bytes);
    largest = std::max(largest, bytes);
  }
  if (policy == BalancePolicy::none) return 0;
  return std::min(largest * (policy == BalancePolicy::ordered ? 2 : 3 * table.entries.size()), most);
}

}  // namespace

class Balancer::Engine {
 public:
  Engine(const Communicator& communicator, Chunks chunks, BalancerOptions options)
      : table(communicator, std::move(chunks)),
        exchange(communicator, table.channels(),
                 {.transport = options.transport,
                  .spare_bytes = spare_bytes(table, options.policy),
                  .machine = options.machine}),
        courier(communicator),
        options_(std::move(options)) {}

  void for_each(const std::function<void(Index id)>& work) {
    ++calls_;
    detail::tracing::Times before = clock_.now();
    for (auto& [id, entry] : table.entries) {
      work(id);
      const detail::tracing::Times after = clock_.now();
      const detail::tracing::Times took = after - std::exchange(before, after);
      entry.seconds += 1e-9 * static_cast<double>(took.wall - took.stolen);
      wall_seconds_ += 1e-9 * static_cast<double>(took.wall);
    }
  }

  [[nodiscard]] RankLoad load() const {
    RankLoad load{.noise = std::sqrt(variance_)};
    for (const auto& [id, entry] : table.entries)
      load.chunks.push_back({id, entry.seconds, static_cast<std::int64_t>(table.user.bytes(id))});
    if (const double own_seconds = load.seconds(); own_seconds > 0)
      load.speed = std::min(own_seconds / wall_seconds_, 1.0);
    return load;
  }

  Transfers rebalance(const RankLoad& load) {
    check(load);
    start_afresh();
    Transfers given;
    if (options_.policy != BalancePolicy::none) {
      const Sides<std::vector<Index>> moves = choose_moves(options_.policy, load, compare(load), round_++);
      for (const std::vector<Index>& ids : moves) {
        for (const Index id : ids) given += {1, table.user.bytes(id)};
      }
      const bool peers_moved = tell_homes(moves);
      if (migrate(moves) || peers_moved) exchange.set_channels(table.channels());
    }
    return given;
  }

  ChunkTable table;
  Exchange exchange;
  detail::Courier courier;

 private:
  void check(const RankLoad& load) const {
    const auto usable = [](double seconds) { return std::isfinite(seconds) && seconds >= 0; };
    const auto id_of = [](const auto& entry) { return entry.first; };
    if (!std::ranges::equal(load.chunks, table.entries, {}, &ChunkLoad::id, id_of) || !(load.speed > 0) ||
        !usable(load.seconds()) || !std::ranges::all_of(load.chunks, usable, &ChunkLoad::seconds)) {
      throw Error(
          fmt::format("rank {}'s load must list its own chunks in order, with times from 0 up and a speed above 0",
                      courier.rank()));
    }
  }

  /// The noise is learnt only after its round, and within limits, so that a real change is acted on at once.
  void start_afresh() {
    constexpr double most_noise = 0.25;
    double before = 0;
    double now = 0;
    for (auto& [id, entry] : table.entries) {
      const double pace = std::exchange(entry.seconds, 0) / static_cast<double>(std::max<Index>(calls_, 1));
      now += entry.earlier_pace > 0 ? pace : 0;
      before += std::exchange(entry.earlier_pace, pace);
    }
    if (before > 0 && now > 0) {
      const double change = std::min(std::abs(now / before - 1), most_noise);
      variance_ += (change * change / 2 - variance_) / static_cast<double>(std::min<Index>(++noise_samples_, 8));
    }
    calls_ = 0;
    wall_seconds_ = 0;
  }

  /// Calls visit(side, rank) for the ranks before and after this one.
  template <class Visit>
  void for_neighbours(const Visit& visit) const {
    if (courier.rank() > 0) visit(0, courier.rank() - 1);
    if (courier.rank() + 1 < courier.communicator().size()) visit(1, courier.rank() + 1);
  }

  template <class T>
  Sides<T> swap_with_neighbours(Sides<T> ours) {
    Sides<T> theirs{};
    for_neighbours([&](int side, int peer) {
      courier.receive(bytes_of(theirs[side]), peer);
      courier.send(bytes_of(ours[side]), peer);
    });
    courier.wait();
    return theirs;
  }

  Sides<std::optional<NeighbourLoad>> compare(const RankLoad& load) {
    const Summary own{load.seconds(), load.speed, load.noise, load.chunks.size()};
    const Sides<Summary> theirs = swap_with_neighbours<Summary>({own, own});
    const Placement& seats = courier.communicator().topology().placement;
    Sides<std::optional<NeighbourLoad>> neighbours;
    for_neighbours([&](int side, int peer) {
      neighbours[side] =
          NeighbourLoad{theirs[side].seconds, theirs[side].speed, theirs[side].noise, theirs[side].chunks > 1};
      if (options_.machine && options_.tests_gains)
        neighbours[side]->move_seconds = move_cost(*options_.machine, seats[courier.rank()], seats[peer]);
    });
    return neighbours;
  }

  /// Before any chunk moves, each learns where its peers will be. Returns whether any of those is to move.
  bool tell_homes(const Sides<std::vector<Index>>& moves) {
    std::map<Index, Home> leaving;
    for_neighbours([&](int side, int peer) {
      for (const Index id : moves[side]) leaving[id] = peer;
    });
    const auto home_of = [&](Index id) { return leaving.contains(id) ? leaving.at(id) : courier.rank(); };

    const auto ends = table.ends_by_rank();
    std::map<int, std::vector<Home>> ours;
    std::map<int, std::vector<Home>> theirs;
    for (const auto& [rank, list] : ends) {
      for (const auto& [id, link] : list) {
        ours[rank].push_back(home_of(id));
        theirs[rank].push_back(home_of(table.entries.at(id).links[link].peer));  // which is right for this rank's own
      }
      if (rank == courier.rank()) continue;
      courier.receive(std::as_writable_bytes(std::span(theirs[rank])), rank);
      courier.send(std::as_bytes(std::span(ours[rank])), rank);
    }
    courier.wait();

    bool changed = false;
    for (const auto& [rank, list] : ends) {
      for (auto home = theirs[rank].begin(); const auto& [id, link] : list) {
        changed = changed || *home != rank;
        table.entries.at(id).homes[link] = *home++;
      }
    }
    return changed;
  }

  /// Returns whether any chunk came or went.
  bool migrate(const Sides<std::vector<Index>>& moves) {
    const Sides<std::vector<std::byte>> out{table.take_out(moves[0]), table.take_out(moves[1])};
    const Sides<Announcement> coming = swap_with_neighbours<Announcement>({out[0].size(), out[1].size()});
    Sides<std::vector<std::byte>> in{std::vector<std::byte>(coming[0]), std::vector<std::byte>(coming[1])};
    for_neighbours([&](int side, int peer) {
      courier.receive(in[side], peer);
      courier.send(out[side], peer);
    });
    courier.wait();
    for (const std::vector<std::byte>& packed : in) table.put_in(packed);
    return out[0].size() + out[1].size() + coming[0] + coming[1] > 0;
  }

  BalancerOptions options_;
  detail::tracing::ThreadClock clock_;
  // Of for_each, since the last round:
  Index calls_ = 0;
  double wall_seconds_ = 0;

  double variance_ = 0;  // of a round's time, relative to it
  Index noise_samples_ = 0;
  Index round_ = 0;
};

Balancer::Balancer(const Communicator& communicator, Chunks chunks, BalancerOptions options)
    : engine_(std::make_unique<Engine>(communicator, std::move(chunks), std::move(options))) {}
Balancer::Balancer(Balancer&&) noexcept = default;
Balancer& Balancer::operator=(Balancer&&) noexcept = default;
Balancer::~Balancer() = default;

std::vector<Index> Balancer::chunks() const {
  std::vector<Index> ids;
  for (const auto& [id, entry] : engine_->table.entries) ids.push_back(id);
  return ids;
}

void Balancer::exchange() {
  engine_->exchange.start();
  engine_->table.copy_halos();
  engine_->exchange.finish();
}

PerMechanism<Index> Balancer::cut_links() const {
  PerMechanism<Index> cut;
  for (const auto& [id, entry] : engine_->table.entries) {
    for (auto home = entry.homes.begin(); const ChunkLink& link : entry.links) {
      const int rank = *home++;
      if (link.peer > id && rank != engine_->courier.rank() && link.send_bytes + link.receive_bytes > 0)
        ++cut[engine_->exchange.mechanism_to(rank)];
    }
  }
  return cut;
}

Traffic Balancer::traffic() const {
  Traffic all = engine_->exchange.traffic();
  return all += engine_->courier.traffic();
}

void Balancer::for_each(const std::function<void(Index id)>& work) { engine_->for_each(work); }
RankLoad Balancer::load() const { return engine_->load(); }
Transfers Balancer::rebalance(const RankLoad& load) { return engine_->rebalance(load); }
std::vector<Connection> Balancer::connections() const { return engine_->exchange.connections(); }

}  // namespace halocline
