#include "report/prediction_text.hpp"

#include <cmath>

#include <fmt/format.h>

namespace halocline::drivers {

std::optional<double> homogeneous_seconds(const Schedule& schedule, const Placement& placement, const Machine& machine,
                                          PredictionOptions options) {
  if (!machine.has_network()) return std::nullopt;
  options.homogeneous = true;
  return simulate(schedule, placement, machine, options).seconds;
}

std::string doubt_text(const Doubt& doubt) {
  const auto percent = [](double deviation) { return std::lround(100 * std::expm1(range_deviations * deviation)); };
  if (percent(doubt.above) == 0) return doubt.assumption;
  return fmt::format("{} ({:+} to {:+} %)", doubt.assumption, percent(-doubt.below), percent(doubt.above));
}

Json split_json(const Prediction& prediction) {
  Json split{{"compute", prediction.split.compute}};
  for (const Mechanism mechanism : all_mechanisms) {
    const double seconds = prediction.split.transfer[mechanism];
    if (seconds > 0 || prediction.traffic[mechanism].messages > 0) split[std::string(name_of(mechanism))] = seconds;
  }
  split["waiting"] = prediction.split.waiting;
  return split;
}

double communication_share(const Prediction& prediction) {
  return prediction.seconds > 0 ? std::max(1 - prediction.split.compute / prediction.seconds, 0.0) : 0;
}

}  // namespace halocline::drivers
