#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <span>

#include <halocline/mpi_models/trace/format.hpp>

#include "thread_clock.hpp"

namespace halocline::detail::tracing {

/// Collective. Down a binomial tree, each rank asks its parent for the time, and believes the quickest round trip.
/// send(words, peer) and receive(words, peer) block.
template <class Send, class Receive>
Alignment align_clocks(int rank, int ranks, const Send& send, const Receive& receive) {
  constexpr int most_trips = 20;
  constexpr std::int64_t patience = 20'000'000;  // where ranks take turns on a core, more trips are no better
  Alignment own{.wall = wall_nanoseconds()};
  const auto to_parent = static_cast<int>(std::bit_floor(static_cast<unsigned>(rank)));
  std::array<std::int64_t, 2> words{};

  std::int64_t quickest = std::numeric_limits<std::int64_t>::max();
  std::int64_t first_answer = 0;
  bool again = rank > 0;
  for (int trip = 0; again; ++trip) {
    const std::int64_t asked = wall_nanoseconds();
    again = trip < 2 || (trip < most_trips && asked - first_answer < patience);
    words[0] = again ? 1 : 0;
    send(std::span(words), rank - to_parent);
    receive(std::span(words), rank - to_parent);
    const std::int64_t took = wall_nanoseconds() - asked;
    if (trip == 0) first_answer = asked + took;
    if (took >= quickest) continue;
    quickest = took;
    own = {.wall = asked + took / 2, .offset = words[0] - asked - took / 2, .error = words[1] + took / 2};
  }
  if (std::abs(own.offset) <= own.error) own.offset = 0;  // most likely it is the same clock

  for (std::int64_t distance = std::max(2 * to_parent, 1); rank + distance < ranks; distance *= 2) {
    for (bool more = true; more;) {
      receive(std::span(words), static_cast<int>(rank + distance));
      more = words[0] != 0;
      words = {wall_nanoseconds() + own.offset, own.error};
      send(std::span(words), static_cast<int>(rank + distance));
    }
  }
  return own;
}

}  // namespace halocline::detail::tracing
