#pragma once

// What a Balancer sends in a round, in this order. Schedules count the same.

#include <cstdint>

#include <halocline/mpi_models/box.hpp>

namespace halocline::balancing {

/// To each neighbour in the chain of ranks.
struct Summary {
  double seconds = 0;
  double speed = 1;
  double noise = 0;
  std::uint64_t chunks = 0;
};

/// To each rank that has linked chunks, for each link: where this side's chunk will be.
using Home = std::int32_t;

/// To each neighbour: the bytes of the chunks that follow, if any do.
using Announcement = std::uint64_t;

/// Before each chunk. The user's bytes follow, and then the Homes of its peers; both are padded.
struct Label {
  Index id = 0;
  std::uint64_t bytes = 0;
};

constexpr std::uint64_t padded(std::uint64_t bytes) { return (bytes + 15) / 16 * 16; }

constexpr std::uint64_t travelling_bytes(std::uint64_t links, std::uint64_t bytes) {
  return sizeof(Label) + padded(links * sizeof(Home)) + padded(bytes);
}

}  // namespace halocline::balancing
