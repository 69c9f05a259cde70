// Chunks of your own that move between ranks: stretches of a road, on which cars drive to the right. The first
// stretches are crowded, so an even split of the road is no even split of the work.

#include <algorithm>
#include <cstring>
#include <iostream>
#include <map>

#include <halocline/comm/balancer.hpp>
#include <halocline/comm/output.hpp>
#include <halocline/comm/runtime.hpp>

using halocline::Index;

constexpr Index stretches = 24;

/// The cars' numbers, by stretch. In each step the foremost car of a stretch passes to the next.
std::map<Index, std::vector<Index>> road;

halocline::Chunks describe_road() {
  halocline::Chunks chunks;
  chunks.count = stretches;
  chunks.bytes = [](Index id) { return road.at(id).size() * sizeof(Index); };
  chunks.pack = [](Index id, std::span<std::byte> to) {
    std::memcpy(to.data(), road.at(id).data(), to.size());
    road.erase(id);
  };
  chunks.unpack = [](Index id, std::span<const std::byte> from) {
    road[id].resize(from.size() / sizeof(Index));
    std::memcpy(road[id].data(), from.data(), from.size());
  };
  chunks.links = [](Index id) {  // it is a ring
    return std::vector<halocline::ChunkLink>{{(id + 1) % stretches, sizeof(Index), 0},
                                             {(id + stretches - 1) % stretches, 0, sizeof(Index)}};
  };
  chunks.pack_halo = [](Index id, Index, std::span<std::byte> to) {
    std::memcpy(to.data(), &road.at(id).back(), to.size());
  };
  chunks.unpack_halo = [](Index id, Index, std::span<const std::byte> from) {
    std::memcpy(road.at(id).data(), from.data(), from.size());  // the first place is kept for it
  };
  return chunks;
}

int main(int argc, char** argv) {
  const halocline::Runtime runtime(argc, argv);
  const halocline::Communicator& world = runtime.world();
  const auto cars_on = [](Index id) { return id < stretches / 4 ? 200'000 : 20'000; };
  for (auto [id, end] = first_chunks(stretches, world); id < end; ++id) road[id].assign(1 + cars_on(id), id);

  halocline::Balancer balancer(world, describe_road());
  for (int step = 1; step <= 60; ++step) {
    balancer.exchange();
    balancer.for_each([](Index id) { std::shift_right(road.at(id).begin(), road.at(id).end(), 1); });
    if (step % 10 == 0) balancer.rebalance();
  }
  std::cout << gather_lines(
      world, "stretches " + std::to_string(road.begin()->first) + " to " + std::to_string(road.rbegin()->first) + '\n');

  // The 60 cars at the back of each stretch have come from the one before.
  for (const auto& [id, cars] : road) {
    if (cars[60] != (id + stretches - 1) % stretches || cars[61] != id) return 1;
  }
}
