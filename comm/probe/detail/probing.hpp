#pragma once

// What the probes of links have in common.

#include <algorithm>
#include <array>
#include <functional>

#include <halocline/base/statistics.hpp>
#include <halocline/mpi_models/link_fit.hpp>

#include "runtime/detail/communicator_state.hpp"

namespace halocline::detail {

inline constexpr double sample_seconds = 0.5e-3;  // long beside the clock's resolution, short beside a time slice

/// How often to repeat, for one sample, what takes about so long.
inline int repeats_for(double seconds) {
  return std::max(seconds < 0.01 ? 3 : 1, static_cast<int>(std::min(sample_seconds / seconds, 1e4)));
}

/// The slowest rank's seconds for one step. It warms up, unless a single repeat is all that there is time for.
template <class Step>
double timed(const mpi::Comm& comm, int repeats, const Step& step) {
  comm.barrier();
  for (int i = 0; i < std::min(repeats - 1, 2); ++i) step();
  const Stopwatch watch;
  for (int i = 0; i < repeats; ++i) step();
  std::array seconds{watch.seconds() / repeats};
  comm.all_reduce(seconds, Reduction::max);
  return seconds[0];
}

struct SizeTrial {
  std::int64_t largest_bytes = 0;
  double longest_seconds = 0;  ///< Of one step; larger sizes are left out.
};

/// Times the step that `prepare` gives for each size, at sizes four times apart, in rounds, for about `seconds`.
inline std::vector<Sample> sample_sizes(const mpi::Comm& comm, double seconds, const SizeTrial& trial,
                                        const std::function<std::function<void()>(std::int64_t bytes)>& prepare) {
  constexpr int max_rounds = 9;
  constexpr std::size_t min_sizes = 3;
  std::vector<Sample> samples;
  double spent = 0;
  const auto measure = [&](std::int64_t bytes, double expected_seconds) {
    const int repeats = repeats_for(expected_seconds);
    samples.push_back({bytes, timed(comm, repeats, prepare(bytes))});
    spent += (repeats + std::min(repeats - 1, 2)) * samples.back().seconds;
  };
  measure(16, sample_seconds);
  while (4 * samples.back().bytes <= trial.largest_bytes &&
         (samples.back().seconds < trial.longest_seconds / 4 || samples.size() < min_sizes))
    measure(4 * samples.back().bytes, 2 * samples.back().seconds);
  const std::vector<Sample> first = samples;
  for (int round = 1; round < max_rounds && (round < 3 || spent < seconds); ++round) {
    for (const auto& [bytes, took] : first) measure(bytes, took);
  }
  return samples;
}

/// Collective. The ranks that are `involved` call work(their group), while the others sleep.
template <class Work>
void among(const Communicator& communicator, bool involved, const Work& work) {
  const Communicator group = communicator.split(involved ? 0 : 1);
  if (involved) work(group);
  communicator.sleeping_barrier();
}

inline void share(const Communicator& communicator, std::vector<Sample>& samples, int root) {
  std::size_t count = samples.size();
  communicator.state().all.broadcast(std::as_writable_bytes(std::span(&count, 1)), root);
  samples.resize(count);
  communicator.state().all.broadcast(std::as_writable_bytes(std::span(samples)), root);
}

}  // namespace halocline::detail
