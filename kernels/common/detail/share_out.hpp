#pragma once

#include <atomic>
#include <vector>

#include <Kokkos_Core.hpp>

#include <halocline/mpi_models/box.hpp>

namespace halocline::detail {

/// Calls visit(worker, item) for each item. A worker takes its own even share in order, which keeps it near its memory,
/// and then helps the others, so that a core that is slowed does not hold up the rest.
template <class Space, class Visit>
void share_out(const char* label, const Space& space, int workers, Index items, const Visit& visit) {
  struct alignas(128) Taken : std::atomic<Index> {};
  std::vector<Taken> taken(workers);
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Space>(space, 0, workers), [&](int worker) {
    constexpr int most_helped = 4;
    for (int turn = 0; turn < std::min(workers, 1 + most_helped); ++turn) {
      const int owner = (worker + turn) % workers;
      const Index first = even_cut(items, workers, owner);
      const Index count = even_cut(items, workers, owner + 1) - first;
      for (Index next = taken[owner]++; next < count; next = taken[owner]++) visit(worker, first + next);
    }
  });
}

}  // namespace halocline::detail
