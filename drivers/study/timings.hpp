#pragma once

#include <optional>
#include <vector>

#include "study/settings.hpp"
#include "support/context.hpp"

namespace halocline::drivers::study {

/// The runs of one layout in a user's table.
struct Timing {
  Layout layout;
  std::optional<double> size;
  std::vector<double> seconds;  ///< 0 for a run that failed.
};

/// Reads the settings' table. `cores_per_node`, if not 0, stands in for a column that is absent. Throws InputError.
std::vector<Timing> read_timings(const Context& context, const Settings& settings, Index cores_per_node);

}  // namespace halocline::drivers::study
