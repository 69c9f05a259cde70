#pragma once

// What the commands that predict have in common.

#include <optional>
#include <string>

#include <halocline/mpi_models/simulator.hpp>

#include "report/estimate_text.hpp"
#include "report/text.hpp"

namespace halocline::drivers {

/// The same schedule with every link priced as network; nothing if the machine has no such link.
std::optional<double> homogeneous_seconds(const Schedule& schedule, const Placement& placement, const Machine& machine,
                                          PredictionOptions options);

inline Json range_json(const Prediction& prediction) { return {prediction.low_seconds, prediction.high_seconds}; }
inline Estimate estimate_of(const Prediction& prediction) {
  return {prediction.seconds, prediction.low_seconds, prediction.high_seconds};
}
/// The assumption, and how far it alone may move the time.
std::string doubt_text(const Doubt& doubt);

/// Compute, each mechanism in use, and waiting.
Json split_json(const Prediction& prediction);
/// The share of the time that is not computation.
double communication_share(const Prediction& prediction);

}  // namespace halocline::drivers
