#pragma once

#include <optional>
#include <string>
#include <vector>

#include <halocline/mpi_models/box.hpp>
#include <halocline/mpi_models/placement.hpp>

// A table of a program's times in several layouts, as users or sacct write it. docs/scaling.md describes it.

namespace halocline::logs {

/// What the table itself may not say.
struct TimingHints {
  std::string time_column{};
  std::string time_unit{};
  std::optional<char> decimal_mark{};
  Index cores_per_node = 0;  ///< If not 0, it stands in for a column that is absent.
  bool one_size = false;     ///< As in a strong study.
};

/// The runs of one layout.
struct Timing {
  Layout layout;
  std::optional<double> size;
  std::vector<double> seconds;  ///< 0 for a run that failed.
};

struct Timings {
  std::vector<Timing> layouts;
  std::size_t columns_of_times = 1;  ///< Several are taken as repeats.
  std::string guess{};               ///< What was assumed for lack of a column, if anything.
};

/// Throws InputError.
Timings read_timings(const std::string& path, const TimingHints& hints = {});

}  // namespace halocline::logs
