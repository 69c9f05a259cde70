#pragma once

// Each rank of a study's run starts under `halocline scale-rank`, which says on standard error where it really is.
// That needs nothing of the program, and no file for each rank.

#include <map>
#include <string>
#include <vector>

#include <halocline/mpi_models/bindings.hpp>
#include <halocline/mpi_models/placement.hpp>

#include "launch/process.hpp"

namespace halocline::drivers::study {

/// Runs the program as this rank, and ends the process as the program ended.
[[noreturn]] void witness(const Invocation& program);

/// What the ranks said.
struct Testimony {
  std::vector<Node> nodes;
  std::map<std::string, std::string> machines;  ///< By host; emulated nodes have the same.
  std::string processor;
  int threads_per_core = 1;
  std::string emulated;
  double seconds = 0;  ///< The longest that a rank's program lived.
  bool failed = false;

  /// How the run differed from what was asked. With `bound`, each thread was to have a place of its own.
  [[nodiscard]] std::vector<std::string> flags(const Layout& asked, bool bound, bool smt) const;
};

/// Takes the ranks' lines out of a run's output.
Testimony hear(std::string& output);

}  // namespace halocline::drivers::study
