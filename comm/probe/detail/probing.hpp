#pragma once

// What the probes of links have in common.

#include <algorithm>
#include <array>

#include <halocline/base/statistics.hpp>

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
