#pragma once

#include <optional>

#include <halocline/mpi_models/box.hpp>
#include <halocline/mpi_models/trace/recording.hpp>

namespace halocline::trace {

/// The stretch of one rank's calls that keeps repeating itself.
struct MainLoop {
  int rank = 0;
  // Spans of that rank:
  Id first = 0;
  Id last = 0;
  Index steps = 0;
  double share = 0;  ///< Of the rank's calls.
};

/// Of the rank that makes the most calls.
std::optional<MainLoop> find_main_loop(const Recording& recording);

}  // namespace halocline::trace
