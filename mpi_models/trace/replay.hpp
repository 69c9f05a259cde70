#pragma once

// Plays a recording again with something taken away. Each rank does the same in the same order, and waits for the
// same events of its peers, whenever those now come.

#include <optional>

#include <halocline/mpi_models/trace/recording.hpp>

namespace halocline::trace {

enum class Clock : std::uint8_t {
  wall,
  unstolen,   ///< Without the time that other processes took.
  processor,  ///< Work takes its processor time, so sleep and input are gone too.
};

/// How long work that took `times` is on the clock.
constexpr std::int64_t length_on(Clock clock, const Times& times) {
  if (clock == Clock::processor) return times.processor;
  return clock == Clock::wall ? times.wall : std::max<std::int64_t>(times.wall - times.stolen, 0);
}

enum class Start : std::uint8_t { as_recorded, together };

/// What a call's time is put down to. Empty if it has no peer, or is not modelled.
using Carrier = std::optional<Mechanism>;

/// The new time of each mark, by rank, in nanoseconds.
using Timeline = std::vector<std::vector<std::int64_t>>;

std::int64_t end_of(const Timeline& timeline);

class Replay {
 public:
  /// The part of a call that comes after its peers are ready.
  struct Cost {
    std::int64_t wall = 0;
    std::int64_t unstolen = 0;
    Carrier carrier;
    int peer = -1;  ///< Of its slowest message, if that and no collective decides the carrier.
  };

  /// The recording must outlive it.
  explicit Replay(const Recording& recording);

  /// The calls of the `free` carriers cost nothing.
  [[nodiscard]] Timeline play(Clock clock, std::span<const Carrier> free = {}, Start start = Start::as_recorded) const;
  [[nodiscard]] const Cost& cost(int rank, Id call) const { return costs_[rank][call]; }

 private:
  template <class Finish>
  Timeline walk(Clock clock, Start start, const Finish& finish) const;
  [[nodiscard]] std::int64_t ready(int rank, Id call, const Timeline& timeline,
                                   std::span<const std::int64_t> meetings) const;
  [[nodiscard]] Cost measure(int rank, Id call, std::int64_t start, std::span<const std::int64_t> delays) const;

  const Recording& recording_;
  std::vector<int> turns_;                // whose mark comes next, in the order of wall time
  std::vector<std::vector<Cost>> costs_;  // by rank and span
};

}  // namespace halocline::trace
