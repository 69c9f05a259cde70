#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace halocline {

/// What hwloc says of this node and this process. Cores and sockets have its logical numbers.
struct Hardware {
  std::string processor;
  int sockets = 1;
  int cores = 1;
  int threads_per_core = 1;
  std::uint64_t memory_bytes = 0;  ///< 0 if unknown.
  std::vector<int> bound_cores;    ///< Where any of the process's threads may run.
  std::vector<int> bound_sockets;
  bool synthetic = false;  ///< The description came from HWLOC_SYNTHETIC, not from the machine.
  // What this process's control group allows all its processes together:
  double allowed_bytes = HUGE_VAL;
  double allowed_cores = HUGE_VAL;  ///< By its quota of processor time.

  int numa_regions = 1;           ///< That have cores.
  std::uint64_t cache_bytes = 0;  ///< Of all caches of the last level; 0 if unknown.
};

/// Needs neither MPI nor Kokkos.
Hardware local_hardware();

/// With OMP_PROC_BIND set, OpenMP pins a program's first thread as it loads. This gives the thread all of OpenMP's
/// places back, which a program needs before it starts others.
void undo_openmp_pinning();

}  // namespace halocline
